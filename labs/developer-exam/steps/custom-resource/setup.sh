#!/usr/bin/env bash
kubectl apply -f "$LAB_DIR/steps/custom-resource/kind.yaml"
# The API server takes a moment to serve a new kind.
for _ in {1..100}; do
  if kubectl get --raw /apis/transit.example/v1/detours >/dev/null 2>&1 &&
    kubectl apply -f "$LAB_DIR/steps/custom-resource/detours.yaml" 2>/dev/null; then exit 0; fi
  sleep 0.3
done
kubectl apply -f "$LAB_DIR/steps/custom-resource/detours.yaml"
