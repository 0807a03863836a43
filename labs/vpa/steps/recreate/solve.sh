#!/usr/bin/env bash
kubectl apply -f api-pdb-relaxed.yaml
target=$(kubectl get vpa api -o jsonpath='{.status.recommendation.containerRecommendations[0].target.cpu}')
until reason=$(kubectl get events --field-selector source=vpa-updater,involvedObject.kind=Pod -o json | jq -er '.items[0].reason'); do
  sleep 0.3
done
printf 'EVICTED=%d\nPOD_CPU=%s\nEVENT=%s\n' "$LAB_API_REPLICAS" "$target" "$reason" >recreate.txt
