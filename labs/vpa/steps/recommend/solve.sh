#!/usr/bin/env bash
kubectl apply -f web-off.yaml
kubectl wait --for=condition=RecommendationProvided vpa/web --timeout=60s
kubectl get vpa web -o json |
  jq -r '.status.recommendation.containerRecommendations[0].target | "TARGET_CPU=\(.cpu)", "TARGET_MEMORY=\(.memory)"' >recommend.txt
echo "POD_CPU=${LAB_WEB_REQUEST}m" >>recommend.txt
