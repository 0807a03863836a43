#!/usr/bin/env bash
kubectl set resources deployment/web --requests=cpu=100m,memory=128Mi --limits=memory=256Mi
kubectl patch deployment web --type=json --patch '
- { op: add, path: /spec/template/spec/containers/0/readinessProbe, value: { httpGet: { path: /healthz, port: 8080 } } }'
