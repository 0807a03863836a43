apiVersion: v1
kind: Namespace
metadata: { name: crews }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ rights_account }}, namespace: crews }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: stopgap, namespace: crews }
rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: stopgap, namespace: crews }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: stopgap }
subjects:
  - { kind: ServiceAccount, name: default, namespace: crews }
  - { kind: ServiceAccount, name: {{ rights_account }}, namespace: crews }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: roster, namespace: crews }
spec:
  selector: { matchLabels: { app: roster } }
  template:
    metadata: { labels: { app: roster } }
    spec:
      containers:
        - name: roster
          image: roster:5
