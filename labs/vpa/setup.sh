#!/usr/bin/env bash
kubectl create -f "$LAB_DIR/workloads.yaml"
kubectl wait --for=condition=Available deployments --all --timeout=120s
kubectl apply --server-side -f "$LAB_DIR/autoscalers.yaml"
kubectl wait --for=condition=RecommendationProvided vpa/worker --timeout=60s
