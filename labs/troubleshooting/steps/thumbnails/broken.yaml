apiVersion: apps/v1
kind: Deployment
metadata: { name: thumbnails }
spec:
  selector: { matchLabels: { app: thumbnails } }
  template:
    metadata: { labels: { app: thumbnails } }
    spec:
      containers:
        - name: thumbnails
          image: thumbnails:1
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          resources:
            requests: { cpu: {% if thumbnails_fault == 'request' %}"250"{% else %}250m{% endif %} }
            limits: { memory: {% if thumbnails_fault == 'limit' %}64Mi{% else %}256Mi{% endif %} }
