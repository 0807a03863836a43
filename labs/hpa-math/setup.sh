#!/usr/bin/env bash
kubectl create -f "$LAB_DIR/workloads.yaml"
# An HPA with no window would act on a workload that is only half started.
kubectl wait --for=condition=Available deployments --all --timeout=120s
until [ "$(kubectl get pods.metrics.k8s.io -o name | wc -l)" -eq $((LAB_API_REPLICAS + LAB_QUEUE_REPLICAS + LAB_EDGE_REPLICAS + 6)) ]; do
  sleep 0.2
done
kubectl create -f "$LAB_DIR/hpas.yaml"
kubectl wait --for=condition=ScalingActive=False hpa/report --timeout=60s
