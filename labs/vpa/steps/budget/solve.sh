#!/usr/bin/env bash
printf 'ALLOWED_DISRUPTIONS=0\nEVICTED=0\n' >budget.txt
kubectl apply -f api-pdb.yaml -f api-vpa.yaml
kubectl wait --for=condition=RecommendationProvided vpa/api --timeout=60s
