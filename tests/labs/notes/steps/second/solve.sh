#!/usr/bin/env bash
kubectl apply -f second.yaml -o jsonpath='uid={.metadata.uid}' >second.txt
