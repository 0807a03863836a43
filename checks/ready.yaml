format: 1
about: A workload's Pods are up to date and Ready now.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  replicas: { about: "How many it must have. By default as many as it asks for, and at least one.", default: null }
  at_least: { about: "How many are enough, if not all need be.", default: null }
  wait: { about: Seconds to wait for them., default: 20 }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
  by_hand: { history: { resource: pods, subresource: status, verbs: [write], ok: true, namespace: "{{ namespace }}" } }
checks:
  - id: pods
    title: >-
      {{ workload }} {% if at_least %}has at least {{ at_least }} Ready
      {%- elif replicas %}has {{ replicas }} of {{ replicas }} Ready{% else %}is ready{% endif %}
    why: "whyNot('ready', {'workload': object, 'pods': pods, 'by_hand': by_hand, 'replicas': replicas, 'at_least': at_least})"
    wait: "{{ wait }}"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe {% if workload | lower is starting_with(pat='po') %}{{ workload }}{% else %}pods {{ workload | split(pat='/') | last }}-{% endif %}
