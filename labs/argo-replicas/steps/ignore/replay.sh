#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 3-ignore/application.yaml
argo_release shop 4 3-ignore/deployment.yaml
