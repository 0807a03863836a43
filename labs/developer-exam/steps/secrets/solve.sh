#!/usr/bin/env bash
kubectl -n claims create secret generic "$LAB_SECRET_NAME" --from-literal="password=$LAB_SECRET_PASSWORD"
kubectl -n claims patch deployment refunds --patch "
spec:
  template:
    spec:
      volumes: [{ name: signing, secret: { secretName: signing, items: [{ key: current, path: signing.key }] } }]
      containers:
        - name: refunds
          env: [{ name: DB_PASSWORD, value: null, valueFrom: { secretKeyRef: { name: $LAB_SECRET_NAME, key: password } } }]
          volumeMounts: [{ name: signing, mountPath: $LAB_SECRET_FOLDER, readOnly: true }]"
