#!/usr/bin/env bash
kubectl -n roadworks apply -f - <<END
apiVersion: transit.example/v1
kind: Detour
metadata: { name: $LAB_CUSTOM_NAME }
spec:
  phase: InForce
  route: { line: $((LAB_CUSTOM_LINE + 20)), omit: [museum, old-mill] }
  window: { minutes: $LAB_CUSTOM_MINUTES }
END
kubectl -n roadworks patch detour "$(jq -r .name <<<"$LAB_CUSTOM_ENDED")" --type=merge --patch 'spec: { phase: Lifted }'
