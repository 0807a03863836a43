apiVersion: v1
kind: Namespace
metadata: { name: signage }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: signs, namespace: signage }
spec:
  selector: { matchLabels: { app: signs } }
  template:
    metadata: { labels: { app: signs } }
    spec:
      containers:
        - name: signs
          image: signs:3
          env: [{ name: LANGUAGE, value: en }]
