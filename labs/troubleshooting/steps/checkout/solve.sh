#!/usr/bin/env bash
kubectl patch deployment checkout --type=json --patch '
- { op: add, path: /spec/template/spec/containers/0/readinessProbe/httpGet, value: { path: /healthz, port: http } }
- { op: add, path: /spec/template/spec/containers/0/livenessProbe/initialDelaySeconds, value: 20 }'
