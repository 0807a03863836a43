#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 7-managers/application.yaml
argo_release api 6 7-managers/deployment.yaml
