apiVersion: v1
kind: Namespace
metadata: { name: {{ namespace }} }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { greeting: hello }
---
apiVersion: v1
kind: Secret
metadata: { name: {{ secret }} }
stringData: { key: not-a-real-key }
---
apiVersion: v1
kind: Secret
metadata: { name: payroll }
stringData: { key: not-a-real-key }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: backup }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: backup }
rules:
  - { apiGroups: [""], resources: ["*"], verbs: ["*"] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: backup }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: backup }
subjects:
  - { kind: ServiceAccount, name: backup, namespace: {{ namespace }} }
