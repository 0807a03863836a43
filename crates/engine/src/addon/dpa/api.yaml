# The part of Datadog's API that the stand-in acts on. Any other field is refused, so that none seems to work.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datadogpodautoscalers.datadoghq.com
spec:
  group: datadoghq.com
  scope: Namespaced
  names: { kind: DatadogPodAutoscaler, plural: datadogpodautoscalers, singular: datadogpodautoscaler, shortNames: [dpa] }
  versions:
    - name: v1alpha2
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Apply Mode, type: string, jsonPath: .spec.applyPolicy.mode }
        - { name: Desired Replicas, type: integer, jsonPath: .status.horizontal.target.desiredReplicas }
        - { name: Desired Memory, type: string, jsonPath: ".status.vertical.target.desiredResources[0].requests.memory" }
        - { name: Error, type: string, jsonPath: '.status.conditions[?(@.type=="Error")].message' }
      schema:
        openAPIV3Schema:
          type: object
          description: Scales a Deployment out and sizes its Pods. A stand-in acts on it here, not Datadog's agent.
          required: [spec]
          properties:
            spec:
              type: object
              required: [targetRef, owner]
              properties:
                targetRef:
                  type: object
                  description: The Deployment to scale.
                  required: [apiVersion, kind, name]
                  properties:
                    apiVersion: { type: string, enum: [apps/v1] }
                    kind: { type: string, enum: [Deployment] }
                    name: { type: string }
                owner: { type: string, enum: [Local], description: Local means that this object is where the settings are kept. }
                applyPolicy:
                  type: object
                  default: {}
                  properties:
                    mode: { type: string, enum: [Apply, Preview], default: Apply, description: Preview only reports. }
                    update:
                      type: object
                      properties:
                        strategy: { type: string, enum: [Auto, Disabled], description: Disabled leaves the Pods' resources alone. }
                constraints:
                  type: object
                  properties:
                    minReplicas: { type: integer, minimum: 1, maximum: 100 }
                    maxReplicas: { type: integer, minimum: 1, maximum: 100 }
                  x-kubernetes-validations:
                    - rule: "!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas"
                      message: minReplicas is above maxReplicas
                objectives:
                  type: array
                  description: How much of what they request the Pods should use. By default 80% of their CPU.
                  items:
                    type: object
                    required: [type, podResource]
                    properties:
                      type: { type: string, enum: [PodResource] }
                      podResource:
                        type: object
                        required: [name, value]
                        properties:
                          name: { type: string, enum: [cpu] }
                          value:
                            type: object
                            required: [type, utilization]
                            properties:
                              type: { type: string, enum: [Utilization] }
                              utilization: { type: integer, minimum: 1, maximum: 100 }
            status:
              type: object
              properties:
                horizontal:
                  type: object
                  properties:
                    target: { type: object, properties: { desiredReplicas: { type: integer } } }
                vertical:
                  type: object
                  properties:
                    target:
                      type: object
                      properties:
                        version: { type: string }
                        desiredResources:
                          type: array
                          items:
                            type: object
                            properties:
                              name: { type: string }
                              requests: { type: object, additionalProperties: { type: string } }
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type: { type: string }
                      status: { type: string }
                      message: { type: string }
                      lastTransitionTime: { type: string, format: date-time }
---
# What Datadog's agent does in a webhook: a new Pod gets the recommended resources, and its Deployment is left as it is.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: { name: labrun-dpa }
spec:
  paramKind: { apiVersion: datadoghq.com/v1alpha2, kind: DatadogPodAutoscaler }
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
  matchConditions:
    - name: is-on
      expression: >-
        params.spec.applyPolicy.mode == 'Apply' && params.spec.applyPolicy.?update.?strategy.orValue('') != 'Disabled'
        && params.?status.?vertical.?target.hasValue()
    - name: is-target
      expression: >-
        object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'ReplicaSet'
          && owner.name == params.spec.targetRef.name + '-' + object.metadata.?labels[?'pod-template-hash'].orValue(''))
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{
            metadata: Object.metadata{annotations: {'autoscaling.datadoghq.com/rec-id': string(params.status.vertical.target.version)}},
            spec: Object.spec{containers: params.status.vertical.target.desiredResources
              .filter(wanted, object.spec.containers.exists(container, container.name == wanted.name))
              .map(wanted, Object.spec.containers{name: wanted.name, resources: Object.spec.containers.resources{requests: wanted.requests}})}
          }
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: { name: labrun-dpa }
spec:
  policyName: labrun-dpa
  paramRef: { selector: {}, parameterNotFoundAction: Allow }
