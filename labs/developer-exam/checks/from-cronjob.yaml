format: 1
about: A Job's Pods are as a CronJob's template has them, or had them before a later correction.
params:
  job: { about: The Job's name. }
  cronjob: { about: The CronJob's name. }
  namespace: { about: Where they are. }
evidence:
  made: { object: { kind: "Job/{{ job }}", namespace: "{{ namespace }}" } }
  changes: { timeline: { resource: "CronJob/{{ cronjob }}", namespace: "{{ namespace }}", fields: { pod: spec.jobTemplate.spec.template.spec } } }
checks:
  - id: template
    title: Job/{{ job }} has the Pod template of CronJob/{{ cronjob }}
    that: changes.exists(change, change.now.pod != null && alike(change.now.pod, made.spec.template.spec))
    message: The Pod template of Job/{{ job }} is not that of CronJob/{{ cronjob }}. `kubectl create job --from` copies it.
    look: kubectl -n {{ namespace }} get job/{{ job }} cronjob/{{ cronjob }} -o yaml
