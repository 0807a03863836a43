apiVersion: v1
kind: Namespace
metadata: { name: claims }
---
apiVersion: v1
kind: Secret
metadata: { name: signing, namespace: claims }
stringData: { current: {{ secret_current }}, previous: {{ secret_previous }} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: refunds, namespace: claims }
spec:
  selector: { matchLabels: { app: refunds } }
  template:
    metadata: { labels: { app: refunds } }
    spec:
      containers:
        - name: refunds
          image: refunds:2
          env:
            - { name: DB_USER, value: refunds }
            - { name: DB_PASSWORD, value: {{ secret_password }} }
