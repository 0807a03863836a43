apiVersion: v1
kind: Service
metadata: { name: planner }
spec:
  selector: { app: planner }
  ports: [{ port: 80, targetPort: 8080 }]
