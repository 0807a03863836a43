#!/usr/bin/env bash
printf 'MOVED=cache\nNODES=1\n' >release.txt
kubectl annotate pods -l app=cache cluster-autoscaler.kubernetes.io/safe-to-evict-
kubectl wait nodepool/default-pool --timeout=60s --for=jsonpath='{.status.size}=1'
