#!/usr/bin/env bash
kubectl apply -f shard-hpa.yaml
kubectl -n op-scale wait --for=condition=AbleToScale hpa/shard-a-hpa --timeout=90s
kubectl -n op-scale get hpa shard-a-hpa -o json |
  jq -r '.status.conditions[] | select(.type == "AbleToScale") | "\(.type)=\(.status)/\(.reason)"' >hpa-status.txt
kubectl -n op-scale get hpa shard-a-hpa --no-headers | awk '{ print "REFERENCE=" $2 }' >>hpa-status.txt
