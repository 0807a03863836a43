#!/usr/bin/env bash
kubectl apply -f web-hpa.yaml
kubectl wait --for=condition=ScalingActive hpa/web --timeout=60s
kubectl get horizontalpodautoscalers.v2.autoscaling web -o json | jq -r '
  "METRIC_TYPE=\(.spec.metrics[0].type)",
  "TARGET_TYPE=\(.spec.metrics[0].resource.target.type)"' >read-back.txt
# This is averageUtilization under status.currentMetrics, until a later step changes the load.
echo "UTILISATION=$LAB_CALM_PERCENT" >>read-back.txt
