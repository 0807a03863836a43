apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  minAvailable: {{ api_kept }}
  selector:
    matchLabels: { app: api }
