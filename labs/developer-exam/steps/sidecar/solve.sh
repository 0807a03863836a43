#!/usr/bin/env bash
kubectl -n barriers patch deployment gate --patch "
spec:
  template:
    spec:
      volumes: [{ name: $LAB_SIDECAR_VOLUME, emptyDir: { sizeLimit: $LAB_SIDECAR_SIZE } }]
      initContainers:
        - name: shipper
          image: shipper:2
          restartPolicy: Always
          env: [{ name: SINK, value: $LAB_SIDECAR_SINK }]
          volumeMounts: [{ name: $LAB_SIDECAR_VOLUME, mountPath: $LAB_SIDECAR_PATH, readOnly: true }]
      containers:
        - name: gate
          volumeMounts: [{ name: $LAB_SIDECAR_VOLUME, mountPath: /var/log/gate }]"
