#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_expect_pushed 9-drop-replicas/deployment.yaml api:2.9
