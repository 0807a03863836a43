#!/usr/bin/env bash
kubectl set image deployment/catalog catalog=registry.example/catalog:1.4
kubectl patch deployment catalog --type=json --patch '
- { op: add, path: /spec/template/spec/imagePullSecrets, value: [{ name: registry-login }] }'
