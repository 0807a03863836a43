#!/usr/bin/env bash
printf 'NODES=1\nPENDING=%d\n' $((LAB_EVENING - 1930 / $(jq .cpu <<<"$LAB_WEB"))) >disable.txt
kubectl apply -f fixed.yaml
kubectl scale deployment web --replicas="$LAB_EVENING"
