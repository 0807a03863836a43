format: 1
about: A rollout of a workload was complete at some moment. It is read from the history, so later steps may change the workload.
params:
  workload: { about: "A Deployment, StatefulSet or DaemonSet, such as Deployment/web." }
  image: { about: The image that it had then., default: null }
  container: { about: "The container with that image. By default any one will do.", default: null }
  from: { about: "An image that it had before, so that deleting it and making it anew does not count.", default: null }
  replicas: { about: How many replicas it had then., default: null }
  now: { about: Whether it must still be so., default: false }
  wait: { about: Seconds to wait for the rollout., default: 30 }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  changes:
    timeline:
      resource: >-
        {% if workload | lower is starting_with(pat='dep') %}deployments
        {%- elif workload | lower is starting_with(pat='st') %}statefulsets{% else %}daemonsets{% endif %}.apps
      name: "{{ workload | split(pat='/') | last }}"
      namespace: "{{ namespace }}"
      fields: { template: spec.template, replicas: spec.replicas, generation: metadata.generation, status: status, paused: spec.paused }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
  by_hand: { history: { resource: pods, subresource: status, verbs: [write], ok: true, namespace: "{{ namespace }}" } }
let:
  asked: "{'workload': workload, 'changes': changes, 'image': image, 'container': container, 'from': from, 'replicas': replicas, 'now': now}"
checks:
  - id: begun
    title: "{{ workload }} was given {% if image %}the image {{ image }}{% else %}what the task asks for{% endif %}"
    why: whyNot('rollout-begun', asked)
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} get {{ workload }} -o wide
  - id: complete
    title: "The rollout of {% if image %}{{ image }} to {% endif %}{{ workload }} was completed"
    why: "whyNot('rollout-complete', {'rollout': asked, 'pods': pods, 'by_hand': by_hand})"
    wait: "{{ wait }}"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} rollout status {{ workload }} --watch=false
