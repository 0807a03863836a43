#!/usr/bin/env bash
kubectl apply --server-side --field-manager=labrun -f "$LAB_DIR/starter/default-pool.yaml"
# So that the learner's own `kubectl apply` of a changed copy has nothing to warn of.
kubectl apply set-last-applied --create-annotation -f "$LAB_DIR/starter/default-pool.yaml"
kubectl create -f "$LAB_DIR/workloads.yaml"
kubectl rollout status deployment/ledger --timeout=120s
# ledger and cache must start on different nodes, which their preference alone does not promise.
taken=$(kubectl get pods -l app=ledger -o jsonpath='{.items[0].spec.nodeName}')
kubectl cordon "$taken"
kubectl scale deployment cache --replicas=1
kubectl rollout status deployment/cache --timeout=120s
kubectl uncordon "$taken"
