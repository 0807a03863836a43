# `kubectl run -i` and `kubectl debug` first make a container, and only then attach to it. Refused at that point, they
# would print its logs as if the command had run, or wait for ever. So the container itself is refused.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: labrun-no-containers }
spec:
  matchConstraints:
    resourceRules:
      # With a wildcard for the version, the controller manager does not load schemas to check the expression's types.
      - { apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [pods] }
      - { apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [pods/ephemeralcontainers] }
  validations:
    - expression: request.operation == 'CREATE'
      reason: Forbidden
      message: "cannot add a container to debug with: REASON"
    - expression: >-
        request.dryRun || !object.spec.containers.exists(c, c.?stdin.orValue(false))
        || !object.metadata.?managedFields.orValue([]).exists(m, m.operation == 'Update' && m.manager in ['kubectl', 'kubectl-run'])
      reason: Forbidden
      message: "cannot start a container to attach to: REASON"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: labrun-no-containers }
spec: { policyName: labrun-no-containers, validationActions: [Deny] }
