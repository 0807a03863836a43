#!/usr/bin/env bash
# Lowers the load on five replicas, and waits until the controller has seen that. Each try starts from the peak.
load() {
  kubectl annotate deployment web --overwrite "labrun/total-cpu=$1m"
  kubectl wait hpa/web --timeout=60s --for=jsonpath='{.status.currentReplicas}=5'
  kubectl wait hpa/web --timeout=60s --for="jsonpath={.status.currentMetrics[0].resource.current.averageUtilization}=$2"
}
kubectl patch hpa web --type=merge -p '{"spec": {"behavior": null}}'
load "$LAB_PEAK" "$LAB_PEAK_PERCENT"
load "$LAB_EVENING" $((LAB_EVENING_TARGETS * 10))
