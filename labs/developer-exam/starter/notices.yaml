apiVersion: batch/v1beta1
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
apiVersion: policy/v1beta1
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
apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: notices
  namespace: notices
spec:
  backend:
    serviceName: sorry
    servicePort: 80
  rules:
    - host: {{ legacy_host }}.example
      http:
        paths:
          - path: /board
            backend:
              serviceName: notices
              servicePort: {{ legacy_port }}
