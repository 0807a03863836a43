#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
argo_apply 9-drop-replicas/application.yaml
# The worker falls only once, so a second go needs it as it began.
if ! argo_holds '.spec.replicas == 3 and .spec.template.spec.containers[0].image == "worker:2.0"' deployment worker; then
  argo_push "$LAB_DIR/starter/start/worker.yaml"
  argo_sync api
fi
argo_release api 6 9-drop-replicas/{deployment,worker}.yaml
