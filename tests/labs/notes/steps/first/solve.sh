#!/usr/bin/env bash
kubectl apply -f first.yaml -o jsonpath='uid={.metadata.uid}' >first.txt
