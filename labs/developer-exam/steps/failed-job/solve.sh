#!/usr/bin/env bash
kubectl -n counting delete job tally --ignore-not-found
kubectl -n counting create -f - <<END
apiVersion: batch/v1
kind: Job
metadata: { name: tally }
spec:
  completions: $LAB_JOB_COMPLETIONS
  parallelism: 2
  backoffLimit: $LAB_JOB_RETRIES
  activeDeadlineSeconds: $LAB_JOB_DEADLINE
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tally
          image: tally:3
          env: [{ name: $LAB_JOB_VARIABLE, value: $LAB_JOB_VALUE }]
END
