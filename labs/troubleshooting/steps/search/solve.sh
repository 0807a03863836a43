#!/usr/bin/env bash
kubectl patch deployment search --type=json --patch '
- { op: add, path: /spec/template/spec/volumes/0/secret, value: { secretName: search-token } }
- { op: add, path: /spec/template/spec/containers/0/volumeMounts/0/mountPath, value: /etc/search }'
