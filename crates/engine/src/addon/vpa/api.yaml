apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: verticalpodautoscalers.autoscaling.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, a stand-in for the Vertical Pod Autoscaler" }
spec:
  group: autoscaling.k8s.io
  scope: Namespaced
  names: { plural: verticalpodautoscalers, singular: verticalpodautoscaler, kind: VerticalPodAutoscaler, shortNames: [vpa] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Mode, type: string, jsonPath: .spec.updatePolicy.updateMode }
        - { name: CPU, type: string, jsonPath: ".status.recommendation.containerRecommendations[0].target.cpu" }
        - { name: Mem, type: string, jsonPath: ".status.recommendation.containerRecommendations[0].target.memory" }
        - { name: Provided, type: string, jsonPath: ".status.conditions[?(@.type=='RecommendationProvided')].status" }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: Sets the requests of a workload's Pods from their usage. In this cluster a stand-in serves it.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [targetRef]
              properties:
                targetRef:
                  description: The Deployment, StatefulSet or DaemonSet whose Pods are sized.
                  type: object
                  required: [kind, name]
                  properties: { apiVersion: { type: string }, kind: { type: string }, name: { type: string } }
                updatePolicy:
                  type: object
                  properties:
                    updateMode:
                      description: >-
                        Off only recommends. Initial also rewrites new Pods. Recreate, the default, also evicts Pods
                        whose requests are out of bounds. Auto is a deprecated name for Recreate.
                      type: string
                      enum: ["Off", Initial, Recreate, InPlaceOrRecreate, Auto]
                    minReplicas:
                      description: No Pod is evicted from a workload with fewer live Pods than this. The default is 2.
                      type: integer
                      minimum: 1
                    evictionRequirements:
                      description: A Pod is evicted only if each of these holds for one of the resources that it names.
                      type: array
                      items:
                        type: object
                        required: [resources, changeRequirement]
                        properties:
                          resources: &resources { type: array, items: { type: string, enum: [cpu, memory] } }
                          changeRequirement: { type: string, enum: [TargetHigherThanRequests, TargetLowerThanRequests] }
                resourcePolicy:
                  type: object
                  properties:
                    containerPolicies:
                      description: Rules for a container by name, or with the name "*" for all that have none.
                      type: array
                      items:
                        type: object
                        required: [containerName]
                        properties:
                          containerName: { type: string }
                          mode: { type: string, enum: [Auto, "Off"] }
                          minAllowed: &amounts
                            type: object
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                              pattern: '^([0-9]+\.?[0-9]*|\.[0-9]+)([mkMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]+)?$'
                          maxAllowed: *amounts
                          controlledResources: *resources
                          controlledValues:
                            description: RequestsAndLimits, the default, keeps each limit in proportion to its request.
                            type: string
                            enum: [RequestsAndLimits, RequestsOnly]
                recommenders:
                  type: array
                  maxItems: 1
                  items: { type: object, required: [name], properties: { name: { type: string } } }
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type: { type: string }
                      status: { type: string }
                      reason: { type: string }
                      message: { type: string }
                      lastTransitionTime: { type: string, format: date-time }
                recommendation:
                  type: object
                  properties:
                    containerRecommendations:
                      type: array
                      items:
                        type: object
                        properties:
                          containerName: { type: string }
                          lowerBound: *amounts
                          target: *amounts
                          uncappedTarget: *amounts
                          upperBound: *amounts
