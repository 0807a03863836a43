#!/usr/bin/env bash
kubectl wait vpa/web --timeout=60s --for="jsonpath={.status.recommendation.containerRecommendations[0].target.cpu}=${LAB_MAX_CPU}m"
kubectl delete pod --wait=false "$(kubectl get pods -l app=web -o jsonpath='{.items[0].metadata.name}')"
