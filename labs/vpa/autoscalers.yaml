apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: { name: worker }
spec:
  targetRef: { apiVersion: apps/v1, kind: Deployment, name: worker }
  updatePolicy: { updateMode: "Off" }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: {{ shop_max }}
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 25 } } }]
  behavior: { scaleDown: { stabilizationWindowSeconds: 0 } }
