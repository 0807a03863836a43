#!/usr/bin/env bash
kubectl -n pricing rollout undo deployment/fares --to-revision="$LAB_ROLLBACK_REVISION"
kubectl -n pricing patch deployment fares --patch "spec: { revisionHistoryLimit: $LAB_ROLLBACK_KEPT }"
