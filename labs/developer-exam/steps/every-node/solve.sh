#!/usr/bin/env bash
kubectl -n climate delete deployment sensor --ignore-not-found
kubectl -n climate apply -f - <<END
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: sensor }
spec:
  selector: { matchLabels: { app: sensor } }
  template:
    metadata: { labels: { app: sensor } }
    spec:
      volumes: [{ name: limits, configMap: { name: sensor } }]
      containers:
        - name: sensor
          image: sensor:6
          env:
            - { name: INTERVAL, value: "$LAB_AGENT_INTERVAL" }
            - { name: NODE, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
          resources: { requests: { cpu: $LAB_AGENT_CPU, memory: $LAB_AGENT_MEMORY } }
          volumeMounts: [{ name: limits, mountPath: /etc/sensor }]
END
