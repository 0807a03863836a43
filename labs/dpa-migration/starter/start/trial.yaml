apiVersion: apps/v1
kind: Deployment
metadata:
  name: trial
spec:
  replicas: 1
  selector:
    matchLabels:
      app: trial
  template:
    metadata:
      labels:
        app: trial
    spec:
      containers:
        - name: trial
          image: trial:1.0
          resources:
            requests:
              cpu: 100m
