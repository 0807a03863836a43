#!/usr/bin/env bash
# Sets a load, and waits until the controller has seen it as this percentage.
load() {
  kubectl annotate deployment edge --overwrite "labrun/total-cpu=$1m"
  kubectl wait hpa/edge --timeout=60s --for="jsonpath={.status.currentMetrics[0].resource.current.averageUtilization}=$2"
}
load $((LAB_EDGE_REPLICAS * LAB_TARGET)) 50
load "$LAB_INSIDE" "$LAB_INSIDE_PERCENT"
kubectl annotate deployment edge --overwrite "labrun/total-cpu=${LAB_OUTSIDE}m"
