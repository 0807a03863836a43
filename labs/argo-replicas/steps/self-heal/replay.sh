#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 2-self-heal/application.yaml
argo_release shop 4 2-self-heal/deployment.yaml
argo_await_flaps shop
