format: 1
about: A CronJob runs at these times, with these settings.
params:
  name: { about: The CronJob's name. }
  schedule: { about: "Any schedule that gives the same times will do.", default: null }
  time_zone: { about: Such as Europe/Paris., default: null }
  suspend: { about: "Whether it is suspended. With null, either will do.", default: false }
  concurrency_policy: { about: "Allow, Forbid or Replace.", default: null }
  starting_deadline_seconds: { about: How late a Job may start., default: null }
  successful_jobs_history_limit: { about: How many Jobs that succeeded are kept., default: null }
  failed_jobs_history_limit: { about: How many Jobs that failed are kept., default: null }
  image: { about: The image of one of its containers., default: null }
  completions: { about: How many Pods must succeed., default: null }
  parallelism: { about: How many may run at once., default: null }
  backoff_limit: { about: How often it tries again., default: null }
  active_deadline_seconds: { about: How long a Job may take., default: null }
  ttl_seconds_after_finished: { about: How long a finished Job is kept., default: null }
  restart_policy: { about: Never or OnFailure., default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "CronJob/{{ name }}", namespace: "{{ namespace }}" } }
let:
  settings: >-
    {'suspend': suspend, 'concurrencyPolicy': concurrency_policy, 'startingDeadlineSeconds': starting_deadline_seconds,
      'successfulJobsHistoryLimit': successful_jobs_history_limit, 'failedJobsHistoryLimit': failed_jobs_history_limit}
  job_settings: >-
    {'image': image, 'completions': completions, 'parallelism': parallelism, 'backoffLimit': backoff_limit, 'restartPolicy': restart_policy,
      'activeDeadlineSeconds': active_deadline_seconds, 'ttlSecondsAfterFinished': ttl_seconds_after_finished}
checks:
  - id: settings
    title: CronJob/{{ name }} is as the task asks
    why: >-
      whyNot('cronjob', {'cronjob': object, 'schedule': schedule, 'time_zone': time_zone, 'settings': settings, 'job_settings': job_settings})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe cronjob {{ name }}
