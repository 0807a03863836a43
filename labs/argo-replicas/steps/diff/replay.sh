#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 5-diff/legacy.yaml
argo_json 5-diff/deployment.yaml '{"spec": {"replicas": 2}}' >"$TMPDIR/deployment.yaml"
argo_release shop 4 "$TMPDIR/deployment.yaml"

argo_push 5-diff/deployment.yaml
argocd app get shop --refresh >/dev/null
for strategy in structured-merge server-side-diff; do
  argo_apply "5-diff/$strategy.yaml"
  argocd app get shop --refresh >/dev/null
done
