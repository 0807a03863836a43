#!/usr/bin/env bash
until [ -z "$(kubectl get vpa shop -o jsonpath='{.status.recommendation.containerRecommendations[0].target.cpu}')" ]; do
  sleep 0.2
done
kubectl rollout restart deployment shop
