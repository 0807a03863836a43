#!/usr/bin/env bash
bash -e "$LAB_DIR/steps/window/hold.sh"
kubectl get hpa web -o json |
  jq -r '.status.conditions[] | select(.type == "AbleToScale") | "\(.type)=\(.status)/\(.reason)"' >window.txt
echo "REPLICAS=$((LAB_EVENING / LAB_TARGET))" >>window.txt
kubectl apply -f web-hpa-v2.yaml
