apiVersion: v1
kind: ConfigMap
metadata: { name: cart-settings }
data: { cache-url: "redis://cache:6379" }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: cart }
spec:
  selector: { matchLabels: { app: cart } }
  template:
    metadata: { labels: { app: cart } }
    spec:
      containers:
        - name: cart
          image: cart:2
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          env:
            - name: CACHE_URL
              valueFrom:
                configMapKeyRef:
                  name: {% if cart_fault == 'map' %}cart-config{% else %}cart-settings{% endif %}
                  key: {% if cart_fault == 'map' %}cache-url{% else %}cache_url{% endif %}
                  optional: {{ cart_fault == 'optional' }}
