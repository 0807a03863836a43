# The resource metrics API, served as custom resources so that it needs no aggregated server.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pods.metrics.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, a stand-in for metrics-server" }
spec:
  group: metrics.k8s.io
  scope: Namespaced
  names: { plural: pods, singular: podmetrics, kind: PodMetrics }
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodes.metrics.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, a stand-in for metrics-server" }
spec:
  group: metrics.k8s.io
  scope: Cluster
  names: { plural: nodes, singular: nodemetrics, kind: NodeMetrics }
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
# A mistyped load would otherwise be no load, with nothing to say why.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: labrun-load }
spec:
  matchConstraints:
    resourceRules:
      # With a wildcard for the version, the controller manager does not load schemas to check the expression's types.
      - { apiGroups: [apps], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets] }
      - { apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [pods] }
  variables:
    - name: all
      expression: "object.metadata.?annotations.orValue({})"
    - name: bad
      expression: >-
        ['labrun/cpu', 'labrun/total-cpu', 'labrun/memory'].filter(key,
          key in variables.all && (!isQuantity(variables.all[key]) || variables.all[key].startsWith('-')))
  validations:
    - expression: size(variables.bad) == 0
      messageExpression: "variables.bad[0] + ' must be a quantity that is not negative, such as 250m of CPU or 64Mi of memory'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: labrun-load }
spec: { policyName: labrun-load, validationActions: [Deny] }
