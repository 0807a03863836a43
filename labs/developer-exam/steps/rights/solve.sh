#!/usr/bin/env bash
kubectl -n crews delete rolebinding stopgap --ignore-not-found
kubectl -n crews apply -f - <<END
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: roster }
rules:
  - { apiGroups: [""], resources: [$LAB_RIGHTS_RESOURCE], verbs: [get, list, watch] }
  - { apiGroups: [apps], resources: [deployments], resourceNames: [roster], verbs: [get, $LAB_RIGHTS_VERB] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: roster }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: roster }
subjects: [{ kind: ServiceAccount, name: $LAB_RIGHTS_ACCOUNT, namespace: crews }]
END
kubectl -n crews set serviceaccount deployment/roster "$LAB_RIGHTS_ACCOUNT"
