apiVersion: apps/v1
kind: Deployment
metadata: { name: db }
spec:
  selector: { matchLabels: { app: db } }
  strategy: { type: Recreate }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers:
        - { name: db, image: "db:17", volumeMounts: [{ name: data, mountPath: /var/lib/db }] }
      volumes:
        - { name: data, emptyDir: {} }
