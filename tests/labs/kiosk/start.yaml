apiVersion: apps/v1
kind: Deployment
metadata: { name: till }
spec:
  selector: { matchLabels: { app: till } }
  template:
    metadata: { labels: { app: till } }
    spec:
      containers:
        - { name: till, image: "till:1" }
      nodeSelector: { floor: cellar }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { colour: none }
