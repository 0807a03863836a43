#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 4-prepare/application.yaml
kubectl set resources deployment api --requests memory=256Mi --field-manager rightsizer
argo_release api 4 4-prepare/deployment.yaml
