#!/usr/bin/env bash
kubectl -n signage apply -f - <<END
apiVersion: v1
kind: ConfigMap
metadata: { name: signs }
immutable: true
data:
  LANGUAGE: $LAB_SETTINGS_LANGUAGE
  REFRESH_SECONDS: "$LAB_SETTINGS_REFRESH"
  banner.txt: Platform $LAB_SETTINGS_PLATFORM is closed
END
kubectl -n signage patch deployment signs --patch "
spec:
  template:
    spec:
      volumes: [{ name: banner, configMap: { name: signs, items: [{ key: banner.txt, path: banner.txt }] } }]
      containers:
        - name: signs
          env:
            - { name: LANGUAGE, value: null, valueFrom: { configMapKeyRef: { name: signs, key: LANGUAGE } } }
            - { name: REFRESH_SECONDS, valueFrom: { configMapKeyRef: { name: signs, key: REFRESH_SECONDS } } }
          volumeMounts: [{ name: banner, mountPath: $LAB_SETTINGS_FOLDER }]"
