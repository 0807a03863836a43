apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: backup
  namespace: {{ namespace }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ secret }}]
    verbs: [get]
