apiVersion: v1
kind: Namespace
metadata: { name: fleet }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: mileage, namespace: fleet }
spec:
  schedule: "0 4 1 * *"
  suspend: true
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: mileage
              image: mileage:2
              env: [{ name: DEPOT, value: harbour-road }]
