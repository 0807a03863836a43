#!/usr/bin/env bash
kubectl -n op-scale patch shard a --subresource=status --type=merge \
  -p '{"status": {"replicas": 5, "selector": "app=shard-a"}}'
kubectl -n op-scale get shard a --subresource=scale -o yaml >scale-ready.yaml
