{%- set all = [
  {"name": "web", "replicas": 2, "key": "cpu", "cpu": web_cpu, "memory": web_memory, "request": web_request},
  {"name": "api", "replicas": api_replicas, "key": "cpu", "cpu": web_cpu - 150, "memory": 100, "request": 100},
  {"name": "worker", "replicas": 1, "key": "cpu", "cpu": 50, "memory": worker_memory, "request": 100},
  {"name": "shop", "replicas": 2, "key": "total-cpu", "cpu": shop_load, "memory": 100, "request": shop_request},
] -%}
apiVersion: v1
kind: Namespace
metadata: { name: vpa }
{% for it in all -%}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ it.name }}
  annotations: { labrun/{{ it.key }}: {{ it.cpu }}m, labrun/memory: {{ it.memory }}Mi }
spec:
  replicas: {{ it.replicas }}
  selector: { matchLabels: { app: {{ it.name }} } }
  template:
    metadata: { labels: { app: {{ it.name }} } }
    spec:
      containers:
        - name: app
          image: app
          resources:
            requests: { cpu: {{ it.request }}m, memory: {% if it.name == "worker" %}{{ worker_limit }}{% else %}250{% endif %}Mi }
            {%- if it.name == "web" %}
            limits: { cpu: {{ web_request * ratio }}m }
            {%- elif it.name == "worker" %}
            limits: { memory: {{ worker_limit }}Mi }
            {%- endif %}
{% endfor -%}
