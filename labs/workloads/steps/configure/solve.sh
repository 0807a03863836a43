#!/usr/bin/env bash
kubectl create configmap settings --from-literal=COLOUR="$LAB_COLOUR"
kubectl create secret generic db --from-literal=password="$LAB_PASSWORD"
kubectl set env deployment/web --from=configmap/settings
kubectl patch deployment web --type=json --patch '
- { op: add, path: /spec/template/spec/volumes, value: [{ name: db, secret: { secretName: db } }] }
- { op: add, path: /spec/template/spec/containers/0/volumeMounts, value: [{ name: db, mountPath: /etc/shop }] }'
