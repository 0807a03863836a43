#!/usr/bin/env bash
kubectl apply -f - <<END
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: db-data }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: $LAB_SIZE } } }
END
kubectl patch deployment db --type=json --patch '
- { op: replace, path: /spec/template/spec/volumes, value: [{ name: data, persistentVolumeClaim: { claimName: db-data } }] }'
