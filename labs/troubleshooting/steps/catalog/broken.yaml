apiVersion: apps/v1
kind: Deployment
metadata: { name: catalog }
spec:
  selector: { matchLabels: { app: catalog } }
  template:
    metadata: { labels: { app: catalog } }
    spec:
      imagePullSecrets: [{ name: {% if catalog_fault == 'secret' %}registry{% else %}registry-login{% endif %} }]
      containers:
        - name: catalog
          image: registry.example/{% if catalog_fault == 'name' %}Catalog{% else %}catalog{% endif %}:{% if catalog_fault == 'tag' %}1.40{% else %}1.4{% endif %}
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
