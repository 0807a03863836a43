# A mistyped count would have the controllers make Pods until the machine gave out.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: labrun-limits
spec:
  matchConstraints:
    resourceRules:
      # With a wildcard for the version, the controller manager does not load schemas to check the expression's types.
      - apiGroups: ["", apps, batch]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources:
          - deployments
          - deployments/scale
          - replicasets
          - replicasets/scale
          - statefulsets
          - statefulsets/scale
          - replicationcontrollers
          - replicationcontrollers/scale
          - jobs
  validations:
    - expression: object.?spec.?replicas.orValue(0) <= MAX_PODS && object.?spec.?parallelism.orValue(0) <= MAX_PODS
      message: A workload in a lab may ask for at most MAX_PODS Pods.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: labrun-limits
spec:
  policyName: labrun-limits
  validationActions: [Deny]
