#!/usr/bin/env bash
kubectl patch deployment audit --type=json --patch '
- { op: add, path: /spec/template/spec/containers/0/securityContext/runAsUser, value: 1000 }'
