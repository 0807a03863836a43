#!/usr/bin/env bash
kubectl -n fleet patch cronjob mileage --patch "
spec:
  suspend: false
  schedule: $LAB_CRON_MINUTE $LAB_CRON_HOUR * * $(jq -r .field <<<"$LAB_CRON_DAYS")
  timeZone: $LAB_CRON_ZONE
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: $LAB_CRON_KEPT
  jobTemplate: { spec: { activeDeadlineSeconds: $((LAB_CRON_DEADLINE * 60)) } }"
kubectl -n fleet delete job "$LAB_CRON_JOB" --ignore-not-found
kubectl -n fleet create job "$LAB_CRON_JOB" --from=cronjob/mileage
