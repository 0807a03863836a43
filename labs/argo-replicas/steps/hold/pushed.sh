#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_expect_pushed 4-hold/deployment.yaml shop:1.4
