format: 1
about: A manifest's NodePool is applied, with these nodes and this autoscaling.
params:
  manifest: { about: The manifest that holds the NodePool. }
  autoscaling: { about: Fields that its `autoscaling` must have. }
  what: { about: The same in words. }
  nodes: { about: Its numNodes., default: 2 }
  offers: { about: What each node offers., default: { cpu: 1930m, memory: 6Gi } }
evidence:
  # A slip in these would replace nodes and move Pods. Read from the file, it is found before `grade` applies anything.
  written: { file: { path: "{{ manifest }}", as: yaml, object: NodePool } }
  pool: { file: { path: "{{ manifest }}", as: applied, object: NodePool } }
checks:
  - title: "{{ manifest }} has nodes of {{ offers.cpu }} and {{ offers.memory }}"
    actual: written.spec.node
    is: { allocatable: "{{ offers }}" }
  - title: "{{ manifest }} has numNodes {{ nodes }}"
    that: alike(written.spec.?numNodes.orValue(0), nodes)
    message: "The task asks for numNodes: {{ nodes }}. A change to it resizes the pool by hand."
  - title: "{{ manifest }} {{ what }}"
    actual: pool.spec.autoscaling
    has: "{{ autoscaling }}"
    mistakes:
      - when: autoscaling.enabled && !pool.spec.autoscaling.enabled
        message: A minimum and a maximum do nothing until autoscaling is enabled.
