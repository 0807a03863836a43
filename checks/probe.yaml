format: 1
about: A container has a probe that can fail, and perhaps one with these settings.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  kind: { about: "readiness, liveness or startup." }
  by: { about: "httpGet, tcpSocket, grpc or exec. A path means httpGet, and a command exec.", default: null }
  path: { about: The path that it asks for., default: null }
  port: { about: "Its port. A number and the name of a containerPort with that number are the same.", default: null }
  command: { about: "What it runs, as a list or as one line.", default: null }
  initial_delay_seconds: { about: How long it waits at first., default: null }
  period_seconds: { about: How often it runs., default: null }
  timeout_seconds: { about: How long it may take., default: null }
  failure_threshold: { about: How many failures in a row count., default: null }
  success_threshold: { about: How many successes in a row count., default: null }
  container: { about: "The name of a container. By default any one will do.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
let:
  timings: >-
    {'initialDelaySeconds': initial_delay_seconds, 'periodSeconds': period_seconds, 'timeoutSeconds': timeout_seconds,
      'failureThreshold': failure_threshold, 'successThreshold': success_threshold}
checks:
  - id: settings
    title: "{% if container %}The container {{ container }} of {% endif %}{{ workload }} has a sound {{ kind }} probe"
    why: >-
      whyNot('probe', {'workload': object, 'container': container, 'kind': kind, 'by': by,
        'path': path, 'port': port, 'command': command, 'timings': timings})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe {{ workload }}
