apiVersion: v1
kind: Namespace
metadata: { name: disruption }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: alerts, namespace: disruption }
spec:
  selector: { matchLabels: { app: alerts, tier: public } }
  template:
    metadata: { labels: { app: alerts, tier: public } }
    spec:
      containers:
        - name: alerts
          image: alerts:6
          readinessProbe: { httpGet: { path: /health, port: {{ mend_port }} }, periodSeconds: 3 }
---
apiVersion: v1
kind: Service
metadata: { name: alerts, namespace: disruption }
spec:
  selector: { {% if mend_selector == 'app' %}app: alert, tier: public{% else %}app: alerts, tier: publish{% endif %} }
  ports: [{ port: 80, targetPort: 8080 }]
