apiVersion: labrun.internal/v1
kind: NodePool
metadata:
  name: default-pool
spec:
  numNodes: 2
  autoscaling:
    enabled: false
  node:
    allocatable:
      cpu: 1930m
      memory: 6Gi
