#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$ARGOCD_FUNCTIONS"
kubectl apply --filename 6-cut-over/dpa.yaml
kubectl delete hpa api --ignore-not-found
argo_await_replicas api 6
argo_await "the DPA has begun a rollout" argo_holds '.spec.template.metadata.annotations["autoscaling.datadoghq.com/rec-id"] != null' deployment api
argo_await "a new Pod is there" argo_holds 'any(.items[]; .metadata.annotations["autoscaling.datadoghq.com/rec-id"] != null)' pods
