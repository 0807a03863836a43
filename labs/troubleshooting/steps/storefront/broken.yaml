apiVersion: v1
kind: Service
metadata: { name: storefront }
spec:
  selector: { app: {% if storefront_fault == 'selector' %}store-front{% else %}storefront{% endif %} }
  ports: [{ port: 80, targetPort: {% if storefront_fault == 'port' %}web{% else %}http{% endif %} }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: storefront }
spec:
  selector: { matchLabels: { app: storefront } }
  template:
    metadata: { labels: { app: storefront } }
    spec:
      containers:
        - name: storefront
          image: storefront:8
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          ports: [{ name: http, containerPort: 8080 }]
