apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: block-b-hpa
  namespace: op-scale
spec:
  scaleTargetRef: { apiVersion: scale.labhub.io/v1, kind: Block, name: b }
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
