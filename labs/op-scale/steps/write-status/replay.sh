#!/usr/bin/env bash
kubectl patch shards.scale.labhub.io a --subresource=status --type=merge \
  -p '{"status": {"replicas": 5, "selector": "app=shard-a"}}'
kubectl get --raw /apis/scale.labhub.io/v1/namespaces/op-scale/shards/a/scale
