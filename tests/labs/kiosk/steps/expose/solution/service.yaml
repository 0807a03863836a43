apiVersion: v1
kind: Service
metadata: { name: till }
spec:
  selector: { app: till }
  ports: [{ port: 80 }]
