#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 7-null/application.yaml
argo_release shop 4 7-null/deployment.yaml
argo_await_flaps shop
