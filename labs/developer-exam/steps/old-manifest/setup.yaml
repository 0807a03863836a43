apiVersion: v1
kind: Namespace
metadata: { name: notices }
---
apiVersion: v1
kind: Service
metadata: { name: notices, namespace: notices }
spec:
  selector: { app: notices }
  ports: [{ name: http, port: {{ legacy_port }} }]
---
apiVersion: v1
kind: Service
metadata: { name: sorry, namespace: notices }
spec:
  selector: { app: sorry }
  ports: [{ name: http, port: 80 }]
