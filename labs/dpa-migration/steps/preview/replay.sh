#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_await "the DPA has a recommendation" argo_holds '.status.horizontal.target.desiredReplicas != null' dpa api
