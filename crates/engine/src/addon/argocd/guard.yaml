# Argo CD's settings can name programs to run and hosts to call, so only Argo CD itself may change them.
# An Application's `operation` and `status` are out of reach too: they could name another source, or fake a result.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: labrun-argocd
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: { kubernetes.io/metadata.name: argocd }
    resourceRules:
      - { apiGroups: [""], apiVersions: ["*"], resources: [configmaps, secrets], operations: [CREATE, UPDATE, DELETE] }
      - { apiGroups: [argoproj.io], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE, DELETE] }
  matchConditions:
    - name: not-argo-cd-or-a-controller
      expression: >-
        !(request.userInfo.username in ['labrun:argocd', 'labrun:controller'])
        && !request.userInfo.username.startsWith('system:serviceaccount:kube-system:')
  validations:
    - expression: request.resource.resource == 'applications'
      message: Argo CD's settings and projects are fixed in a lab. Only Applications can be changed.
    - expression: >-
        request.resource.resource != 'applications' || object == null || ['operation', 'status'].all(part,
          !(part in object) || (oldObject != null && part in oldObject && object[part] == oldObject[part]))
      message: Only Argo CD writes an Application's operation and status. Leave them out, and sync with `argocd app sync`.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: labrun-argocd
spec:
  policyName: labrun-argocd
  validationActions: [Deny]
