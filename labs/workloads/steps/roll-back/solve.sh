#!/usr/bin/env bash
kubectl set image deployment/web '*=shop:2.0'
# The log is there once the new Pod has started.
until said=$(kubectl logs --selector=app=web 2>/dev/null | grep 'cannot start'); do sleep 1; done
echo "VARIABLE=$(grep -oE '[A-Z_]{2,}' <<<"$said" | head -n 1)" >cause.txt
kubectl rollout undo deployment/web
kubectl rollout status deployment/web
