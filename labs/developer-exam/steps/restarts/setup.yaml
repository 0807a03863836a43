apiVersion: v1
kind: Namespace
metadata: { name: season-tickets }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: passes, namespace: season-tickets }
spec:
  selector: { matchLabels: { app: passes } }
  template:
    metadata: { labels: { app: passes } }
    spec:
      containers:
        - name: api
          image: pass-api:1
          resources:
            requests: { cpu: 20m, memory: 32Mi }
            limits: { cpu: 200m, memory: {{ crash_limit }}Mi }
        - name: cache
          image: pass-cache:1
          resources:
            requests: { cpu: 20m, memory: 32Mi }
            limits: { cpu: 200m, memory: {{ crash_limit }}Mi }
        - name: mailer
          image: pass-mailer:1
          resources:
            requests: { cpu: 20m, memory: 32Mi }
            limits: { cpu: 200m, memory: {{ crash_limit }}Mi }
