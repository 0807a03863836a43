format: 1
about: A workload's containers have these requests and limits. A limit with no request is a request too.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  requests: { about: "Such as { cpu: 100m, memory: 64Mi }. `any` is any amount above zero, and null is none.", default: {} }
  limits: { about: In the same form., default: {} }
  container: { about: "The name of a container. By default it must hold for each but the init containers.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
checks:
  - id: amounts
    title: "{% if container %}The container {{ container }} of {% endif %}{{ workload }} has the resources that the task asks for"
    why: "whyNot('resources', {'workload': object, 'container': container, 'requests': requests, 'limits': limits})"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe {{ workload }}
