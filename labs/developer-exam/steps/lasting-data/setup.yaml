apiVersion: v1
kind: Namespace
metadata: { name: lost-property }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: register, namespace: lost-property }
spec:
  selector: { matchLabels: { app: register } }
  template:
    metadata: { labels: { app: register } }
    spec:
      volumes: [{ name: items, emptyDir: {} }]
      containers:
        - name: register
          image: lost-property:1
          volumeMounts: [{ name: items, mountPath: /var/lib/items }]
