apiVersion: v1
kind: Namespace
metadata: { name: control-room }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: dispatch, namespace: control-room }
spec:
  selector: { matchLabels: { app: dispatch } }
  template:
    metadata: { labels: { app: dispatch } }
    spec:
      containers:
        - name: dispatch
          image: dispatch:1
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: signals, namespace: control-room }
spec:
  selector: { matchLabels: { app: signals } }
  template:
    metadata: { labels: { app: signals } }
    spec:
      containers:
        - name: signals
          image: signals:1
          ports: [{ containerPort: {{ egress_port }} }]
---
apiVersion: v1
kind: Service
metadata: { name: signals, namespace: control-room }
spec:
  selector: { app: signals }
  ports: [{ port: {{ egress_port }} }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: closed, namespace: control-room }
spec: { podSelector: {}, policyTypes: [Egress] }
{% set decoys = ['rule-b', 'rule-c'] if egress_policy == 'rule-a' else ['rule-c', 'rule-a'] if egress_policy == 'rule-b' else ['rule-a', 'rule-b'] -%}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: {{ egress_policy }}, namespace: control-room }
spec:
  podSelector: { matchLabels: { access: {{ egress_pass }} } }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: { matchLabels: { app: signals } } }]
      ports: [{ port: {{ egress_port }} }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: {{ decoys[0] }}, namespace: control-room }
spec:
  podSelector: { matchLabels: { access: {{ egress_archive }} } }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: { matchLabels: { app: archive } } }]
      ports: [{ port: {{ egress_port }} }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: {{ decoys[1] }}, namespace: control-room }
spec:
  podSelector: { matchLabels: { access: {{ egress_admin }} } }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: { matchLabels: { app: signals } } }]
      ports: [{ port: 9901 }]
