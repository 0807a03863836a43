{%- set loaded = [
  {"name": "web", "replicas": 2, "load": calm},
  {"name": "api", "replicas": api_replicas, "load": api_replicas * target},
  {"name": "queue", "replicas": queue_replicas, "load": queue_replicas * target},
  {"name": "edge", "replicas": edge_replicas, "load": edge_replicas * target},
  {"name": "archive", "replicas": 1, "load": 10},
] -%}
apiVersion: v1
kind: Namespace
metadata: { name: hpa-math }
{% for it in loaded -%}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ it.name }}
  annotations: { labrun/total-cpu: {{ it.load }}m }
spec:
  replicas: {{ it.replicas }}
  selector: { matchLabels: { app: {{ it.name }} } }
  template:
    metadata: { labels: { app: {{ it.name }} } }
    spec:
      containers: [{ name: app, image: app, resources: { requests: { cpu: {{ request }}m } } }]
{% endfor -%}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: report
  annotations: { labrun/cpu: {{ report_usage }}m }
spec:
  selector: { matchLabels: { app: report } }
  template:
    metadata: { labels: { app: report } }
    spec:
      containers: [{ name: app, image: app }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      containers: [{ name: app, image: app, resources: { requests: { cpu: {{ request }}m } } }]
