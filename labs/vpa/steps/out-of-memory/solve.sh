#!/usr/bin/env bash
# Prints the memory target, once this test of it against the limit holds.
target_when() {
  until kubectl get vpa worker -o json | jq -er --argjson limit $((LAB_WORKER_LIMIT << 20)) "
    .status.recommendation.containerRecommendations[0].target.memory
    | select((if endswith(\"Ki\") then .[:-2] | tonumber * 1024 else tonumber end) / \$limit | $1)"; do
    sleep 0.3
  done
}
kubectl annotate deployment worker --overwrite "labrun/memory=${LAB_WORKER_MEMORY}Mi"
echo "BEFORE=$(target_when '. < 1')" >out-of-memory.txt
kubectl annotate deployment worker --overwrite "labrun/memory=${LAB_LEAK}Mi"
echo "AFTER=$(target_when '. > 1.3')" >>out-of-memory.txt
kubectl get pods -l app=worker \
  -o jsonpath='REASON={.items[0].status.containerStatuses[0].lastState.terminated.reason}{"\n"}' >>out-of-memory.txt
