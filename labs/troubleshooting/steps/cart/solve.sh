#!/usr/bin/env bash
kubectl patch deployment cart --type=json --patch '
- { op: add, path: /spec/template/spec/containers/0/env/0/valueFrom/configMapKeyRef, value: { name: cart-settings, key: cache-url } }'
