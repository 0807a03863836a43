#!/usr/bin/env bash
fit=$((7910 / LAB_RENDER))
echo "NODES=$(((LAB_RENDERS + fit - 1) / fit))" >second-pool.txt
kubectl apply -f big-pool.yaml
kubectl rollout status deployment/render --timeout=60s
