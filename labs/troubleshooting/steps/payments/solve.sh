#!/usr/bin/env bash
kubectl patch deployment payments --type=json --patch '
- { op: add, path: /spec/template/spec/initContainers/0/command, value: [payments, migrate] }
- { op: add, path: /spec/template/spec/containers/0/command, value: [payments, serve] }
- { op: add, path: /spec/template/spec/containers/0/env/0/name, value: CURRENCY }'
