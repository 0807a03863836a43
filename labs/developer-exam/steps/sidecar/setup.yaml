apiVersion: v1
kind: Namespace
metadata: { name: barriers }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: gate, namespace: barriers }
spec:
  selector: { matchLabels: { app: gate } }
  template:
    metadata: { labels: { app: gate } }
    spec:
      containers:
        - name: gate
          image: gate:4
