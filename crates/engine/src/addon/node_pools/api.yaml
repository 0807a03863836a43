apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: nodepools.labrun.internal }
spec:
  group: labrun.internal
  scope: Cluster
  names: { plural: nodepools, singular: nodepool, kind: NodePool }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: CPU, type: string, jsonPath: .spec.node.allocatable.cpu }
        - { name: Nodes, type: integer, jsonPath: .status.size }
        - { name: Autoscaling, type: boolean, jsonPath: .spec.autoscaling.enabled }
        - { name: Min, type: integer, jsonPath: .spec.autoscaling.minNodes }
        - { name: Max, type: integer, jsonPath: .spec.autoscaling.maxNodes }
      schema:
        openAPIV3Schema:
          description: A stand-in for a cloud's group of identical nodes. Its nodes are simulated.
          type: object
          required: [spec]
          properties:
            metadata:
              type: object
              properties: { name: { type: string, maxLength: 40 } }
            spec:
              type: object
              required: [node]
              properties:
                numNodes:
                  description: The pool takes this size when it is made, and whenever this number changes.
                  type: integer
                  minimum: 0
                  maximum: 50
                  default: 0
                autoscaling:
                  type: object
                  default: { enabled: false, minNodes: 0 }
                  x-kubernetes-validations:
                    - { rule: "!self.enabled || has(self.maxNodes)", message: autoscaling needs maxNodes }
                    - { rule: "!has(self.maxNodes) || self.minNodes <= self.maxNodes", message: minNodes is above maxNodes }
                  properties:
                    enabled: { type: boolean, default: false }
                    minNodes: { description: No node is removed from a pool of this size., type: integer, minimum: 0, maximum: 50, default: 0 }
                    maxNodes: { description: The pool is never larger than this., type: integer, minimum: 0, maximum: 50 }
                node:
                  description: What each node is like. A change replaces them all.
                  type: object
                  required: [allocatable]
                  properties:
                    allocatable:
                      description: What a node offers to Pods.
                      type: object
                      x-kubernetes-validations: [{ rule: "'cpu' in self && 'memory' in self", message: a node needs cpu and memory }]
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                        minimum: 0
                        maxLength: 20
                        pattern: '^([0-9]+\.?[0-9]*|\.[0-9]+)([mkMGT]|[KMGT]i)?$'
                    labels: { type: object, additionalProperties: { type: string } }
                    taints:
                      type: array
                      items:
                        type: object
                        required: [key, effect]
                        properties:
                          key: { type: string }
                          value: { type: string }
                          effect: { type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute] }
            status:
              type: object
              properties:
                size: { description: How many nodes the pool is meant to have now., type: integer, minimum: 0, maximum: 50 }
                numNodes: { description: The last spec.numNodes that was acted on., type: integer }
