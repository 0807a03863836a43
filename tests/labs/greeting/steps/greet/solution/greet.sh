#!/usr/bin/env bash
kubectl get configmap words -o jsonpath='{.data.greeting}'
