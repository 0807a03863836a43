apiVersion: labrun.internal/v1
kind: NodePool
metadata:
  name: big-pool
spec:
  numNodes: 0
  autoscaling:
    enabled: true
    minNodes: 0
    maxNodes: 4
  node:
    allocatable:
      cpu: 7910m
      memory: 28Gi
