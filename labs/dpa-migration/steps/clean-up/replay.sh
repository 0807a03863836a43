#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 8-clean-up/application.yaml
argo_release api 6 8-clean-up/deployment.yaml
