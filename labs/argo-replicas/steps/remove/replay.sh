#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
before=$LAB_DIR/steps/diff
# The dip comes only once, so a second go needs the stale annotation back.
if ! argo_holds '.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"] // "" | contains("\"replicas\":2")' deployment shop; then
  (cd "$before/solution" && bash -euo pipefail ../replay.sh)
fi
argo_apply "$before/solution/5-diff/server-side-diff.yaml"
argocd app get shop --refresh >/dev/null
argo_sync shop
argo_await_replicas shop 4
