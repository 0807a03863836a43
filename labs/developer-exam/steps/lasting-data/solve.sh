#!/usr/bin/env bash
kubectl -n lost-property apply -f - <<END
apiVersion: v1
kind: PersistentVolume
metadata: { name: $LAB_VOLUME_NAME }
spec:
  capacity: { storage: ${LAB_VOLUME_SIZE}Gi }
  accessModes: [ReadWriteOnce]
  storageClassName: $LAB_VOLUME_CLASS
  persistentVolumeReclaimPolicy: Retain
  hostPath: { path: /var/lib/$LAB_VOLUME_NAME }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: items }
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: $LAB_VOLUME_CLASS
  resources: { requests: { storage: ${LAB_VOLUME_REQUEST}Gi } }
END
kubectl -n lost-property patch deployment register --type=merge --patch '
spec: { template: { spec: { volumes: [{ name: items, persistentVolumeClaim: { claimName: items } }] } } }'
