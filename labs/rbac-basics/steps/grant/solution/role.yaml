apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: config-reader
  namespace: {{ namespace }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
