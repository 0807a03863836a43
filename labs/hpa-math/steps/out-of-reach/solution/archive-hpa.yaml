apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: archive
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: archive }
  minReplicas: 1
  maxReplicas: 3
  metrics:
    - type: Resource
      resource:
        name: ephemeral-storage
        target: { type: Utilization, averageUtilization: 50 }
