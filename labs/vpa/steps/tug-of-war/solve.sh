#!/usr/bin/env bash
echo "REPLICAS=$LAB_SHOP_MAX" >tug-of-war.txt
kubectl apply -f shop-vpa.yaml
until kubectl get hpa shop -o json | jq -er '
  select(.status.currentReplicas == .spec.maxReplicas and .status.desiredReplicas == .spec.maxReplicas)
  | .status.conditions[] | select(.type == "ScalingLimited" and .status == "True")
  | "\(.type)=\(.status)/\(.reason)"' >>tug-of-war.txt; do
  sleep 0.5
done
