#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
kubectl delete deployment api --ignore-not-found
argocd app sync api --timeout 90 >/dev/null || argo_sync api
argo_await_replicas api 6
