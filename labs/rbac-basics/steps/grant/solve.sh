#!/usr/bin/env bash
kubectl apply -f role.yaml -f binding.yaml
# The authorizer learns of a binding a moment after it is stored.
until kubectl get configmaps --as="$LAB_USER" 2>/dev/null; do sleep 0.2; done
