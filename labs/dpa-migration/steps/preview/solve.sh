#!/usr/bin/env bash
kubectl apply --filename 5-preview/dpa.yaml
# shellcheck source=/dev/null
source "$LAB_DIR/steps/preview/replay.sh"
