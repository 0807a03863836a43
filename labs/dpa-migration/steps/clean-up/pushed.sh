#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_expect_pushed 8-clean-up/deployment.yaml api:2.8
