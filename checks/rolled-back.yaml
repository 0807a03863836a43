format: 1
about: A workload had an image, and then went back to the Pod template that it had before. It is read from the history.
params:
  workload: { about: "A Deployment, StatefulSet or DaemonSet, such as Deployment/web." }
  from: { about: The image that it left. }
  to: { about: "The image of the earlier template. By default it is the template just before, or the last that was rolled out.", default: null }
  container: { about: "The container with those images. By default any one will do.", default: null }
  undo: { about: "Whether only `kubectl rollout undo` counts.", default: false }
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
  asked: "{'workload': workload, 'changes': changes, 'from': from, 'to': to, 'container': container, 'undo': undo}"
checks:
  - id: begun
    title: "{{ workload }} was rolled back from {{ from }}{% if to %} to {{ to }}{% endif %}"
    why: whyNot('rollback-begun', asked)
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} rollout history {{ workload }}
  - id: complete
    title: The rollback of {{ workload }} was completed
    why: "whyNot('rollback-complete', {'rollback': asked, 'pods': pods, 'by_hand': by_hand})"
    wait: "{{ wait }}"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} rollout status {{ workload }} --watch=false
