apiVersion: batch/v1
kind: Job
metadata: { name: stock }
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - { name: stock, image: "stock:1" }
