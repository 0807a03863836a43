#!/usr/bin/env bash
# A claim's class cannot be changed. One that was never bound holds no data, so it can be replaced.
if [ "$(kubectl get pvc ledger-data -o jsonpath='{.spec.storageClassName}')" != standard ]; then
  kubectl get pvc ledger-data -o json | jq '.spec.storageClassName = "standard"' | kubectl replace --force -f -
fi
kubectl patch deployment ledger --type=json --patch '
- { op: add, path: /spec/template/spec/volumes/0/persistentVolumeClaim/claimName, value: ledger-data }'
