#!/usr/bin/env bash
pod=$(kubectl get pods --selector=app=web -o jsonpath='{.items[0].metadata.name}')
kubectl delete pod "$pod"
echo "POD=$pod" >gone.txt
