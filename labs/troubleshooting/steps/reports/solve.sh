#!/usr/bin/env bash
kubectl patch deployment reports --type=json --patch '
- { op: add, path: /spec/template/spec/nodeSelector/disk, value: ssd }
- { op: add, path: /spec/template/spec/tolerations/0/value, value: reports }'
