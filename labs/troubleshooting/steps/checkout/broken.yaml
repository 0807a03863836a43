apiVersion: apps/v1
kind: Deployment
metadata: { name: checkout }
spec:
  selector: { matchLabels: { app: checkout } }
  template:
    metadata: { labels: { app: checkout } }
    spec:
      containers:
        - name: checkout
          image: checkout:5
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe:
            httpGet: { path: {% if checkout_fault == 'path' %}/ready{% else %}/healthz{% endif %}, port: {% if checkout_fault == 'port' %}80{% else %}http{% endif %} }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 2
