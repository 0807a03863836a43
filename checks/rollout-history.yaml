format: 1
about: A workload has been through these revisions. It is read from the history, so later steps may change the workload.
params:
  workload: { about: "A Deployment, StatefulSet or DaemonSet, such as Deployment/web." }
  images: { about: "Images that it had in this order, perhaps with others between them.", default: [] }
  container: { about: "The container with those images. By default any one will do.", default: null }
  revisions: { about: "How many different Pod templates it has had, at least.", default: null }
  cause: { about: "What its kubernetes.io/change-cause said, while it had the last of the images.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  changes:
    timeline:
      resource: >-
        {% if workload | lower is starting_with(pat='dep') %}deployments
        {%- elif workload | lower is starting_with(pat='st') %}statefulsets{% else %}daemonsets{% endif %}.apps
      name: "{{ workload | split(pat='/') | last }}"
      namespace: "{{ namespace }}"
      fields: { template: spec.template, paused: spec.paused, cause: "metadata.annotations['kubernetes.io/change-cause']" }
checks:
  - id: revisions
    title: "{{ workload }} has the history of rollouts that the task asks for"
    why: >-
      whyNot('rollout-history',
        {'workload': workload, 'changes': changes, 'images': images, 'container': container, 'revisions': revisions, 'cause': cause})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} rollout history {{ workload }}
