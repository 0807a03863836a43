{%- set all = [
  {"name": "web", "replicas": 0, "cpu": web.cpu},
  {"name": "render", "replicas": 0, "cpu": render},
  {"name": "ledger", "replicas": 1, "cpu": 10},
  {"name": "cache", "replicas": 0, "cpu": 10},
] -%}
apiVersion: v1
kind: Namespace
metadata: { name: cluster-autoscaler }
{% for it in all -%}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ it.name }} }
spec:
  replicas: {{ it.replicas }}
  selector: { matchLabels: { app: {{ it.name }} } }
  template:
    metadata: { labels: { app: {{ it.name }} } }
    spec:
      containers: [{ name: app, image: app, resources: { requests: { cpu: {{ it.cpu }}m } } }]
      {%- if it.name != "render" %}
      nodeSelector: { labrun/node-pool: default-pool }
      {%- endif %}
      {%- if it.name in ["ledger", "cache"] %}
      # Only a preference: it parts them again when their nodes are replaced, and keeps no node.
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: { matchExpressions: [{ key: app, operator: In, values: [ledger, cache] }] }
      {%- endif %}
{% endfor -%}
