#!/usr/bin/env bash
kubectl apply -f agent-hpa.yaml -f archive-hpa.yaml
kubectl wait --for=condition=AbleToScale=False hpa/agent --timeout=60s
kubectl wait --for=condition=ScalingActive=False hpa/archive --timeout=60s
kubectl get hpa agent archive -o json | jq -r '
  .items[].status.conditions[] | select(.status == "False")
  | "\(.type)=\(.status)/\(.reason)", (select(.type == "AbleToScale") | "MESSAGE=\(.message)")' >out-of-reach.txt
