#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_expect_pushed 4-prepare/deployment.yaml api:2.4
