#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
kubectl create namespace "$LAB_NAMESPACE"
argo_push "$LAB_DIR/starter/start/deployment.yaml"
argo_apply "$LAB_DIR/starter/start/application.yaml"
argo_sync shop
kubectl apply --filename "$LAB_DIR/hpa.yaml"
argo_await_replicas shop 4
