#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 2-server-side/application.yaml
argo_release api 4 2-server-side/deployment.yaml
