apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  annotations:
    # The lab's simulated load. Leave it as it is.
    labrun/total-cpu: 240m
    labrun/memory: 160Mi
spec:
  replicas: 2
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      containers:
        - name: api
          image: api:2.0
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
