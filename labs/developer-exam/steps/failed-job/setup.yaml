apiVersion: v1
kind: Namespace
metadata: { name: counting }
---
apiVersion: batch/v1
kind: Job
metadata: { name: tally, namespace: counting }
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: tally, image: "tally:3" }]
