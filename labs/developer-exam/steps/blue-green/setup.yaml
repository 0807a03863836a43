apiVersion: v1
kind: Namespace
metadata: { name: reservations }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: booking-blue, namespace: reservations }
spec:
  selector: { matchLabels: { app: booking, slot: blue } }
  template:
    metadata: { labels: { app: booking, slot: blue } }
    spec:
      containers:
        - name: booking
          image: booking:1
          ports: [{ name: http, containerPort: 8080 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: booking-green, namespace: reservations }
spec:
  replicas: 0
  paused: true
  selector: { matchLabels: { app: booking, slot: {{ switch_slot }} } }
  template:
    metadata: { labels: { app: booking, slot: {{ switch_slot }} } }
    spec:
      containers:
        - name: booking
          image: booking:2
          ports: [{ name: web, containerPort: {{ switch_port }} }]
          readinessProbe: { httpGet: { path: /, port: web } }
---
apiVersion: v1
kind: Service
metadata: { name: booking, namespace: reservations }
spec:
  selector: { app: booking, slot: blue }
  ports: [{ port: 80, targetPort: http }]
