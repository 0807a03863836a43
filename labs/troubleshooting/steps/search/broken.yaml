apiVersion: v1
kind: Secret
metadata: { name: search-token }
stringData: { token: t0ps3cret }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: search }
spec:
  selector: { matchLabels: { app: search } }
  template:
    metadata: { labels: { app: search } }
    spec:
      volumes:
        - name: token
          secret:
            secretName: {% if search_fault == 'secret' %}search-tokens{% else %}search-token{% endif %}
            items: [{ key: {% if search_fault == 'item' %}api-token{% else %}token{% endif %}, path: token }]
      containers:
        - name: search
          image: search:7
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          volumeMounts: [{ name: token, mountPath: {% if search_fault == 'path' %}/etc/secrets{% else %}/etc/search{% endif %} }]
