apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: shard-a-hpa
  namespace: op-scale
spec:
  scaleTargetRef: { apiVersion: scale.labhub.io/v1, kind: Shard, name: a }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
