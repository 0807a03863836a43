#!/usr/bin/env bash
placed=$((LAB_MAX_NODES * (1930 / $(jq .cpu <<<"$LAB_WEB"))))
printf 'NODES=%d\nPENDING=%d\n' "$LAB_MAX_NODES" $((LAB_NOON - placed)) >maximum.txt
kubectl scale deployment web --replicas="$LAB_NOON"
bash "$LAB_DIR/refusal.sh" web >>maximum.txt
kubectl wait deployment/web --timeout=60s --for="jsonpath={.status.readyReplicas}=$placed"
