#!/usr/bin/env bash
kubectl apply -f web-hpa.yaml
kubectl wait --for=condition=ScalingActive hpa/web --timeout=60s
kubectl get hpa.v2.autoscaling web -o json | jq -r '
  "METRIC_TYPE=\(.spec.metrics[0].type)",
  "TARGET_TYPE=\(.spec.metrics[0].resource.target.type)",
  "UTILISATION=\(.status.currentMetrics[0].resource.current.averageUtilization)"' >read-back.txt
