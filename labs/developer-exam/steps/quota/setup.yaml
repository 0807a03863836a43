apiVersion: v1
kind: Namespace
metadata: { name: demand }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: budget, namespace: demand }
spec:
  hard:
    requests.cpu: {{ quota_cpu * quota_replicas * 2 }}m
    requests.memory: {{ quota_memory * quota_replicas * 2 }}Mi
---
apiVersion: v1
kind: LimitRange
metadata: { name: bounds, namespace: demand }
spec:
  limits:
    - type: Container
      max: { cpu: {{ quota_cpu + 300 }}m, memory: {{ quota_memory + 128 }}Mi }
      default: { cpu: 100m, memory: 64Mi }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: forecast, namespace: demand }
spec:
  replicas: {{ quota_replicas }}
  strategy: { type: Recreate }
  selector: { matchLabels: { app: forecast } }
  template:
    metadata: { labels: { app: forecast } }
    spec:
      containers:
        - name: forecast
          image: forecast:2
          resources:
            requests: { cpu: "4", memory: 4Gi }
            limits: { cpu: "4", memory: 4Gi }
