#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 8-hand-over/application.yaml
argo_await_replicas shop 4
# An earlier go may have removed the field already, with a dip.
if ! kubectl apply view-last-applied deployment/shop | grep '^  replicas:' >/dev/null; then
  argo_json 8-hand-over/last-applied.yaml '{"spec": {"replicas": 2}}' >"$TMPDIR/stale.json"
  kubectl apply set-last-applied --create-annotation --filename "$TMPDIR/stale.json"
fi
kubectl apply set-last-applied --filename 8-hand-over/last-applied.yaml
argo_release shop 4 8-hand-over/deployment.yaml
