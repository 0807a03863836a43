format: 1
about: A workload's own rules keep its Pods on some nodes, off others, or apart. Where its Pods happen to be does not count.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  only_on: { about: "The labels of the nodes that it may run on, such as { disk: ssd }. A list is any of those values, and null any value.", default: null }
  never_on: { about: "The labels of the nodes that it may not run on, in the same form.", default: null }
  tolerates: { about: "A taint or a list of them, as in dedicated=db:NoSchedule.", default: null }
  spread: { about: "True to spread its Pods over the nodes, or another topology key to spread them by.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
  nodes: { object: Node }
checks:
  - id: rules
    title: "{{ workload }} is placed as the task asks"
    why: >-
      whyNot('placement',
        {'workload': object, 'nodes': nodes, 'only_on': only_on, 'never_on': never_on, 'tolerates': tolerates, 'spread': spread})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} get {{ workload }} -o yaml
