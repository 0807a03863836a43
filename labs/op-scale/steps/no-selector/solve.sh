#!/usr/bin/env bash
kubectl apply -f block-crd.yaml
kubectl wait --for=condition=Established crd/blocks.scale.labhub.io
kubectl apply -f block-b.yaml -f block-hpa.yaml
kubectl -n op-scale wait --for=condition=ScalingActive=False hpa/block-b-hpa --timeout=90s
kubectl -n op-scale get hpa block-b-hpa -o json |
  jq -r '.status.conditions[] | select(.type == "ScalingActive")
    | "\(.type)=\(.status)/\(.reason)", "MESSAGE=\(.message)"' >noselector.txt
