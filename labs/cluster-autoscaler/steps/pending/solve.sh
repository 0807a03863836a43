#!/usr/bin/env bash
fit=$((1930 / $(jq .cpu <<<"$LAB_WEB")))
echo "PENDING=$((LAB_MORNING - 2 * fit))" >pending.txt
kubectl scale deployment web --replicas="$LAB_MORNING"
kubectl wait deployment/web --timeout=60s --for="jsonpath={.status.readyReplicas}=$((2 * fit))"
until shortage=$(kubectl get events --field-selector reason=FailedScheduling | grep -o 'Insufficient [a-z]*' | sort -u); do
  sleep 0.3
done
echo "SHORTAGE=$shortage" >>pending.txt
