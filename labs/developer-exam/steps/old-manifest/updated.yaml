apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweeper
  namespace: notices
spec:
  schedule: "15 {{ legacy_hour }} * * *"
  concurrencyPolicy: Replace
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: sweeper
              image: sweeper:1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: notices
  namespace: notices
spec:
  minAvailable: {{ legacy_percent }}%
  selector:
    matchLabels:
      app: notices
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: notices
  namespace: notices
spec:
  defaultBackend:
    service: { name: sorry, port: { number: 80 } }
  rules:
    - host: {{ legacy_host }}.example
      http:
        paths:
          - path: /board
            pathType: Prefix
            backend:
              service: { name: notices, port: { number: {{ legacy_port }} } }
