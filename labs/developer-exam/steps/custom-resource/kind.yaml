apiVersion: v1
kind: Namespace
metadata: { name: roadworks }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: detours.transit.example }
spec:
  group: transit.example
  scope: Namespaced
  names: { kind: Detour, plural: detours, singular: detour, shortNames: [{{ custom_short }}] }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A change to the route of a bus line, for a time.
          required: [spec]
          properties:
            spec:
              type: object
              required: [route, phase]
              properties:
                phase:
                  type: string
                  enum: [Drafted, InForce, Lifted]
                  description: Drafted before it begins, InForce while buses follow it, and Lifted once it is over.
                route:
                  type: object
                  description: Where the buses go.
                  required: [line]
                  properties:
                    line: { type: integer, description: The number of the bus line. }
                    omit: { type: array, items: { type: string }, description: The stops that are not served. }
                    extra: { type: array, items: { type: string }, description: Stops that are served only during the detour. }
                window:
                  type: object
                  description: When it applies.
                  properties:
                    minutes: { type: integer, description: How long it lasts. }
                    notice: { type: integer, description: How many minutes ahead passengers are told. }
