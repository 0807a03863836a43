#!/usr/bin/env bash
kubectl get namespace op-scale 2>/dev/null || kubectl create namespace op-scale
kubectl apply -f shard-a.yaml
kubectl -n op-scale get shard a --subresource=scale -o yaml >scale-initial.yaml
