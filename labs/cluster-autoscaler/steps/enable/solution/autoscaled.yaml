apiVersion: labrun.internal/v1
kind: NodePool
metadata:
  name: default-pool
spec:
  numNodes: 2
  autoscaling:
    enabled: true
    minNodes: 1
    maxNodes: {{ max_nodes }}
  node:
    allocatable:
      cpu: 1930m
      memory: 6Gi
