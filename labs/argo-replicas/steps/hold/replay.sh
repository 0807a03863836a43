#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 4-hold/application.yaml
argo_release shop 4 4-hold/deployment.yaml
