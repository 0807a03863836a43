#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
kubectl create namespace "$LAB_NAMESPACE"
argo_push "$LAB_DIR"/starter/start/{deployment,worker}.yaml
argo_apply "$LAB_DIR/starter/start/application.yaml"
argo_sync api
kubectl apply --filename "$LAB_DIR/starter/start/trial.yaml" --filename "$LAB_DIR/hpas.yaml"
argo_await_replicas api 4
argo_await_replicas trial 2
