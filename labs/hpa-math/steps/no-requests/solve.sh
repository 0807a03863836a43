#!/usr/bin/env bash
# A second try finds the request already there, so this starts by taking it away.
kubectl patch deployment report -p '{"spec": {"template": {"spec": {"containers": [{"name": "app", "resources": null}]}}}}'
kubectl wait --for=condition=ScalingActive=False hpa/report --timeout=60s
kubectl get hpa report -o json |
  jq -r '.status.conditions[] | select(.type == "ScalingActive") | "\(.type)=\(.status)/\(.reason)"' >no-requests.txt
echo "UTILISATION=$((100 * LAB_REPORT_USAGE / LAB_REQUEST))" >>no-requests.txt
kubectl set resources deployment report --requests="cpu=${LAB_REQUEST}m"
