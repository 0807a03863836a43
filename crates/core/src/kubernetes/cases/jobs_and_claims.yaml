- objects:
    - kind: Job
      metadata: { name: done }
      spec: &spec { completions: 3, parallelism: 2, backoffLimit: 1, template: &pod { spec: { restartPolicy: Never, activeDeadlineSeconds: 9, containers: [{ image: busybox }] } } }
      status: { conditions: &complete [{ type: Complete, status: "True" }] }
    - { kind: Job, metadata: { name: busy }, spec: *spec, status: { succeeded: 1 } }
    - { kind: Job, metadata: { name: empty }, spec: { completions: 0 }, status: { conditions: *complete } }
    - { kind: Job, metadata: { name: held }, spec: { suspend: true } }
    - { kind: Job, metadata: { name: failed }, spec: *spec, status: { conditions: [{ type: Failed, status: "True", reason: BackoffLimitExceeded }] } }
    - { kind: CronJob, metadata: { name: tick }, spec: { schedule: "0,30 * * * MON", timeZone: Etc/UTC, concurrencyPolicy: Forbid, jobTemplate: { spec: { template: *pod } } } }
    - { kind: CronJob, metadata: { name: off-duty }, spec: { schedule: "@daily", suspend: true } }
  cases:
    - [job, { name: done, image: "busybox:latest", completions: 3, parallelism: 2, backoff_limit: 1, restart_policy: Never }, passes]
    - [job, { name: done, completions: 2 }, "completions is 3, and the task asks for 2"]
    - [job, { name: done, image: "busybox:1" }, is busybox]
    - [job, { name: done, restart_policy: OnFailure }, is Never]
    - [job, { name: done, active_deadline_seconds: 9 }, is in the Pod's spec]
    - [job, { name: done, ttl_seconds_after_finished: 0 }, is not set]
    - [job, { name: busy }, has 1 of 3 completions]
    - [job, { name: busy, completed: false }, passes]
    - [job, { name: empty }, runs nothing]
    - [job, { name: held }, is suspended]
    - [job, { name: failed }, has failed (BackoffLimitExceeded)]
    - [job, { name: absent }, There is no Job/absent]
    - [cronjob, { name: tick, schedule: "*/30 * * * 1", time_zone: UTC, concurrency_policy: Forbid, completions: 1, backoff_limit: 6, image: busybox }, passes]
    - [cronjob, { name: tick, schedule: "30 * * * 1" }, does not give the times]
    - [cronjob, { name: tick, schedule: often }, "lab: is no schedule"]
    - [cronjob, { name: tick, time_zone: Europe/Paris }, is Etc/UTC]
    - [cronjob, { name: tick, failed_jobs_history_limit: 2 }, failedJobsHistoryLimit]
    - [cronjob, { name: tick, parallelism: 2 }, parallelism is 1]
    - [cronjob, { name: off-duty }, suspend is true]
    - [cronjob, { name: off-duty, suspend: null }, passes]
- states: [&ended { spec: { ttlSecondsAfterFinished: 0 }, conditions: *complete }, { spec: null, write: { by: controller } }]
  cases:
    - [job, { name: expired, ttl_seconds_after_finished: 0 }, passes]
- states: [*ended, { spec: null, write: { by: learner } }]
  cases:
    - [job, { name: removed }, has been deleted]

- objects:
    - kind: PersistentVolumeClaim
      metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce, ReadOnlyMany], resources: { requests: { storage: 1Gi } }, storageClassName: fast, volumeName: disk }
      status: { phase: Bound }
    - { kind: PersistentVolumeClaim, metadata: { name: store-db-0 }, spec: {}, status: { phase: Pending } }
    - kind: Pod
      metadata: { name: app }
      spec:
        volumes: [{ name: v, persistentVolumeClaim: { claimName: data, readOnly: true } }]
        containers: [{ name: idle }, { name: app, volumeMounts: [{ name: v, mountPath: /var/data/ }] }]
    - kind: StatefulSet
      metadata: { name: db }
      spec: { volumeClaimTemplates: [{ metadata: { name: store } }], template: { spec: { containers: [{ volumeMounts: [{ name: store, mountPath: /db }] }] } } }
  cases:
    - [claim, { name: data, size: 1024Mi, modes: [ROX, ReadWriteOnce], class: fast, volume: disk, workload: Pod/app, path: /var/data, read_only: true }, passes]
    - [claim, { name: data, size: 1G }, "is 1Gi, and the task asks for 1G"]
    - [claim, { name: data, modes: RWO }, has the access modes]
    - [claim, { name: data, class: "" }, is fast]
    - [claim, { name: data, volume: other }, is disk]
    - [claim, { name: data, workload: Pod/app, path: /var }, at /var/data/]
    - [claim, { name: data, workload: Pod/app, container: idle }, no volumeMount]
    - [claim, { name: data, workload: Pod/app, read_only: false }, must be able to write]
    - [claim, { name: data, workload: StatefulSet/db }, No volume of StatefulSet/db]
    - [claim, { name: store-db-0, class: "", bound: false, workload: StatefulSet/db, path: /db }, passes]
    - [claim, { name: store-db-0 }, is Pending]
