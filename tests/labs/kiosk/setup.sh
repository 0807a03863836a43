#!/usr/bin/env bash
kubectl create namespace "$LAB_NAMESPACE"
kubectl apply -f "$LAB_DIR/start.yaml"
kubectl patch configmap settings -p '{"data": {"size": "small"}}'
