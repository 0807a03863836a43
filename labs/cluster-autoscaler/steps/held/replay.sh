#!/usr/bin/env bash
kubectl annotate pods -l app=cache --overwrite cluster-autoscaler.kubernetes.io/safe-to-evict=false
kubectl scale deployment web --replicas=0
