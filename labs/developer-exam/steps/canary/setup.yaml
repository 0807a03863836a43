apiVersion: v1
kind: Namespace
metadata: { name: journeys }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: search, namespace: journeys }
spec:
  selector: { matchLabels: { app: search, track: stable } }
  template:
    metadata: { labels: { app: search, track: stable } }
    spec:
      containers:
        - name: search
          image: search:5.0
          env: [{ name: INDEX, value: stops-v4 }]
          ports: [{ containerPort: 8080 }]
---
apiVersion: v1
kind: Service
metadata: { name: search, namespace: journeys }
spec:
  selector: { app: search, track: stable }
  ports: [{ port: 80, targetPort: 8080 }]
