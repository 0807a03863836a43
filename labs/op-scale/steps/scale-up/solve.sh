#!/usr/bin/env bash
kubectl -n op-scale scale shard a --replicas=5
kubectl -n op-scale get shard a --subresource=scale -o json |
  jq -r '"spec.replicas=\(.spec.replicas)", "status.replicas=\(.status.replicas)"' >after-scale.txt
