#!/usr/bin/env bash
kubectl annotate pods -l app=cache cluster-autoscaler.kubernetes.io/safe-to-evict-
