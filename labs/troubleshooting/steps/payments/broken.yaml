apiVersion: apps/v1
kind: Deployment
metadata: { name: payments }
spec:
  selector: { matchLabels: { app: payments } }
  template:
    metadata: { labels: { app: payments } }
    spec:
      initContainers:
        - name: migrate
          image: payments:3
          command: [payments, {% if payments_fault == 'init' %}migrations{% else %}migrate{% endif %}]
          env: [{ name: CURRENCY, value: EUR }]
      containers:
        - name: payments
          image: payments:3
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          command: [{% if payments_fault == 'command' %}payment{% else %}payments{% endif %}, serve]
          env: [{ name: {% if payments_fault == 'variable' %}CURENCY{% else %}CURRENCY{% endif %}, value: EUR }]
