#!/usr/bin/env bash
percent=$((100 * LAB_PEAK / 5 / LAB_REQUEST))
printf 'REPLICAS=5\nUTILISATION=%d\n' "$percent" >cap.txt
kubectl annotate deployment web --overwrite "labrun/total-cpu=${LAB_PEAK}m"
kubectl wait hpa/web --timeout=60s --for=jsonpath='{.status.currentReplicas}=5'
kubectl wait hpa/web --timeout=60s --for="jsonpath={.status.currentMetrics[0].resource.current.averageUtilization}=$percent"
kubectl wait hpa/web --timeout=60s --for=condition=ScalingLimited
kubectl get hpa web -o json |
  jq -r '.status.conditions[] | select(.type == "ScalingLimited") | "\(.type)=\(.status)/\(.reason)"' >>cap.txt
