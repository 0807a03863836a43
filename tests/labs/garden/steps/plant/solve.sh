#!/usr/bin/env bash
kubectl create configmap bed --from-literal=crop=beans -o jsonpath='VERSION={.metadata.resourceVersion}' >bed.txt
