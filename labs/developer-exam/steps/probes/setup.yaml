apiVersion: v1
kind: Namespace
metadata: { name: vehicles }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: tracker, namespace: vehicles }
spec:
  selector: { matchLabels: { app: tracker } }
  template:
    metadata: { labels: { app: tracker } }
    spec:
      containers:
        - name: tracker
          image: tracker:7
          ports: [{ name: http, containerPort: {{ probes_port }} }]
