#!/usr/bin/env bash
scales=/apis/scale.labhub.io/v1/namespaces/op-scale
# The audit before the fix reads the scale of a Shard. The step before this one has read that of the Relay.
kubectl get --raw "$scales/shards/a/scale"
kubectl apply --server-side --force-conflicts --field-manager=labrun --validate=false -f relay-crd-fixed.yaml
# The API server takes a moment to switch to the new paths. If they are still wrong, the checks say so.
for _ in {1..20}; do
  if kubectl get --raw "$scales/relays/r/scale"; then break; fi
  sleep 0.1
done
kubectl scale relays.scale.labhub.io r --replicas=4
