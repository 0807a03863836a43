#!/usr/bin/env bash
kubectl apply -f relay-crd.yaml
kubectl wait --for=condition=Established crd/relays.scale.labhub.io
kubectl apply -f relay-r.yaml
code=0
kubectl -n op-scale scale relay r --replicas=4 || code=$?
{
  echo "scale-rc=$code"
  echo "spec.replicas=$(kubectl -n op-scale get relay r -o jsonpath='{.spec.replicas}')"
  kubectl -n op-scale get relay r --subresource=scale 2>&1 || true
} >typo-report.txt
