apiVersion: apps/v1
kind: Deployment
metadata: { name: planner }
spec:
  replicas: 1
  selector: { matchLabels: { app: planner } }
  template:
    metadata: { labels: { app: planner } }
    spec:
      containers:
        - name: planner
          image: planner:1.3.0
          envFrom: [{ configMapRef: { name: planner } }]
          ports: [{ containerPort: 8080 }]
