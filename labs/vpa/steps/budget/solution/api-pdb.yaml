apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  minAvailable: {{ api_replicas }}
  selector:
    matchLabels: { app: api }
