#!/usr/bin/env bash
kubectl apply -f web-bounds.yaml
kubectl wait --for=condition=RecommendationProvided vpa/web --timeout=60s
uncapped=$(kubectl get vpa web -o jsonpath='{.status.recommendation.containerRecommendations[0].uncappedTarget.cpu}')
printf 'TARGET_CPU=%dm\nTARGET_MEMORY=%dMi\nUNCAPPED_CPU=%s\n' "$LAB_MAX_CPU" "$LAB_MIN_MEMORY" "$uncapped" >bounds.txt
