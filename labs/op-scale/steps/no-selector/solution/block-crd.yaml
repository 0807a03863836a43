apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: blocks.scale.labhub.io
spec:
  group: scale.labhub.io
  scope: Namespaced
  names:
    kind: Block
    plural: blocks
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: { type: integer }
            status:
              type: object
              properties:
                replicas: { type: integer }
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
