apiVersion: v1
kind: Namespace
metadata: { name: climate }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: sensor, namespace: climate }
data: { limits.conf: "warn_above = 41" }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: sensor, namespace: climate }
spec:
  selector: { matchLabels: { app: sensor } }
  template:
    metadata: { labels: { app: sensor } }
    spec:
      volumes: [{ name: limits, configMap: { name: sensor } }]
      containers:
        - name: sensor
          image: sensor:6
          env: [{ name: INTERVAL, value: "{{ agent_interval }}" }]
          volumeMounts: [{ name: limits, mountPath: /etc/sensor }]
