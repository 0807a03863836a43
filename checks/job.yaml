format: 1
about: A Job has these settings, and has completed. One that its own time to live has removed still counts.
params:
  name: { about: The Job's name. }
  completed: { about: Whether it must have completed., default: true }
  image: { about: The image of one of its containers., default: null }
  completions: { about: How many Pods must succeed., default: null }
  parallelism: { about: How many may run at once., default: null }
  backoff_limit: { about: How often it tries again., default: null }
  active_deadline_seconds: { about: How long a Job may take., default: null }
  ttl_seconds_after_finished: { about: How long a finished Job is kept., default: null }
  restart_policy: { about: Never or OnFailure., default: null }
  wait: { about: Seconds to wait for it., default: 30 }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "Job/{{ name }}", namespace: "{{ namespace }}", errors: true } }
  changes:
    timeline: { resource: jobs.batch, name: "{{ name }}", namespace: "{{ namespace }}", fields: { uid: metadata.uid, spec: spec, conditions: status.conditions } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
  by_hand: { history: { resource: pods, subresource: status, verbs: [write], ok: true, namespace: "{{ namespace }}" } }
  job_by_hand: { history: { resource: jobs.batch, name: "{{ name }}", subresource: status, verbs: [write], ok: true, namespace: "{{ namespace }}" } }
let:
  job: "{'name': name, 'object': object, 'changes': changes}"
  job_settings: >-
    {'image': image, 'completions': completions, 'parallelism': parallelism, 'backoffLimit': backoff_limit, 'restartPolicy': restart_policy,
      'activeDeadlineSeconds': active_deadline_seconds, 'ttlSecondsAfterFinished': ttl_seconds_after_finished}
checks:
  - id: settings
    title: Job/{{ name }} is as the task asks
    why: "whyNot('job-settings', {'job': job, 'settings': job_settings})"
    look: &look kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe job {{ name }}
  - id: completed
    if: completed
    title: Job/{{ name }} has completed
    why: "whyNot('job-completed', {'job': job, 'pods': pods, 'pods_by_hand': by_hand, 'by_hand': job_by_hand})"
    wait: "{{ wait }}"
    look: *look
