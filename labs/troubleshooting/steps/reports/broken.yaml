apiVersion: apps/v1
kind: Deployment
metadata: { name: reports }
spec:
  selector: { matchLabels: { app: reports } }
  template:
    metadata: { labels: { app: reports } }
    spec:
      nodeSelector: { disk: {% if reports_fault == 'label' %}sdd{% else %}ssd{% endif %} }
      tolerations: [{ key: dedicated, value: {% if reports_fault == 'taint' %}report{% else %}reports{% endif %}, effect: NoSchedule }]
      containers:
        - name: reports
          image: reports:4
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
