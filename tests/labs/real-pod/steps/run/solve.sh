#!/usr/bin/env bash
kubectl apply -f pod.yaml
kubectl wait --for=condition=Ready pod/greeter --timeout=150s
kubectl logs greeter >greeting.txt
