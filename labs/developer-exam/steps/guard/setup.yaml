apiVersion: v1
kind: Namespace
metadata: { name: cards }
---
apiVersion: v1
kind: Namespace
metadata: { name: cards-ops }
---
apiVersion: v1
kind: Namespace
metadata: { name: cards-test }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: cards, namespace: cards }
spec:
  selector: { matchLabels: { app: cards } }
  template:
    metadata: { labels: { app: cards } }
    spec:
      containers:
        - name: cards
          image: cards:3
          ports:
            - { name: data, containerPort: {{ guard_port }} }
            - { name: admin, containerPort: 9900 }
