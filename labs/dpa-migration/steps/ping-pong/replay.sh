#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 3-ping-pong/application.yaml
argo_release api 4 3-ping-pong/deployment.yaml
for _ in 1 2; do
  kubectl set resources deployment api --requests memory=256Mi --field-manager rightsizer
  argo_await "Argo CD has undone it" argo_holds '.spec.template.spec.containers[0].resources.requests.memory != "256Mi"' deployment api
done
