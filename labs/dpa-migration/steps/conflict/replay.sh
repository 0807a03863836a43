#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
trial=$LAB_DIR/starter/start/trial.yaml
argo_await_replicas trial 2
if kubectl apply --server-side --filename "$trial" 2>"$TMPDIR/conflict.txt"; then exit 1; fi
kubectl apply --server-side --force-conflicts --filename "$trial"
argo_await_replicas trial 2
kubectl apply --filename "$trial"
