#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_release shop 4 1-outage/deployment.yaml
