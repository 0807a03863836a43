#!/usr/bin/env bash
fit=$((1930 / $(jq .cpu <<<"$LAB_WEB")))
echo "NODES=$(((LAB_MORNING + fit - 1) / fit))" >enable.txt
kubectl apply -f autoscaled.yaml
kubectl rollout status deployment/web --timeout=60s
