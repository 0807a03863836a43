apiVersion: v1
kind: Namespace
metadata: { name: platforms }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: arrivals, namespace: platforms }
spec:
  replicas: 2
  strategy: { type: Recreate }
  selector: { matchLabels: { app: arrivals } }
  template:
    metadata: { labels: { app: arrivals } }
    spec:
      containers:
        - name: board
          image: arrivals:2.0
