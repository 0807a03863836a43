apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: relays.scale.labhub.io
spec:
  group: scale.labhub.io
  scope: Namespaced
  names:
    kind: Relay
    plural: relays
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
                selector: { type: string }
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replica
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
