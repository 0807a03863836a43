#!/usr/bin/env bash
./scale-audit.sh >scale-audit-before.txt || true
kubectl apply -f relay-crd-fixed.yaml
# The API server takes a moment to switch to the new paths.
until kubectl -n op-scale get relay r --subresource=scale >/dev/null 2>&1; do sleep 0.2; done
kubectl -n op-scale scale relay r --replicas=4
./scale-audit.sh >scale-audit.txt
