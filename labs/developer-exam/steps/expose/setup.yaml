apiVersion: v1
kind: Namespace
metadata: { name: concourse }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: kiosk, namespace: concourse }
spec:
  selector: { matchLabels: { app.kubernetes.io/name: kiosk } }
  template:
    metadata: { labels: { app.kubernetes.io/name: kiosk } }
    spec:
      containers:
        - name: kiosk
          image: kiosk:4
          ports:
            - { name: web, containerPort: {{ expose_target }} }
            - { name: gossip, containerPort: 7946 }
