format: 1
about: A manifest's NodePool is applied, with these nodes and this autoscaling.
params:
  manifest: { about: The manifest that holds the NodePool. }
  autoscaling: { about: Fields that its `autoscaling` must have. }
  what: { about: The same in words. }
  max: { about: "Its maxNodes, or 0 for any.", default: 0 }
  nodes: { about: Its numNodes., default: 2 }
  offers: { about: What each node offers., default: { cpu: 1930m, memory: 6Gi } }
  without: { about: What its nodes must not have., default: [labels, taints] }
evidence:
  # A slip in these would replace nodes and move Pods. Read from the file, it is found before `grade` applies anything.
  written: { file: { path: "{{ manifest }}", as: yaml, object: NodePool } }
  pool: { file: { path: "{{ manifest }}", as: applied, object: NodePool } }
let:
  extras: >-
    written.?spec.?node.?allocatable.orValue({}).filter(key, !(key in offers))
      + without.filter(key, ![null, {}, []].exists(nothing, alike(written.?spec.?node[?key].orValue(null), nothing)))
checks:
  - title: "{{ manifest }} has nodes of {{ offers.cpu }} and {{ offers.memory }}"
    actual: written.spec
    has: { node: { allocatable: "{{ offers }}" } }
  - title: "{{ manifest }} adds nothing to its nodes"
    that: size(extras) == 0
    message: spec.node has more than the task asks for. Take it out.
    show: { extra: extras }
  - title: "{{ manifest }} has numNodes {{ nodes }}"
    that: alike(written.spec.?numNodes.orValue(0), nodes)
    message: "The task asks for numNodes: {{ nodes }}. That number sets the size by hand."
  - title: "{{ manifest }} has maxNodes {{ max }}"
    if: max > 0
    actual: written.spec
    has: { autoscaling: { maxNodes: "{{ max }}" } }
  - title: "{{ manifest }} {{ what }}"
    actual: pool.spec.autoscaling
    has: "{{ autoscaling }}"
    mistakes:
      - when: autoscaling.enabled && !pool.spec.autoscaling.enabled
        message: A minimum and a maximum do nothing until autoscaling is enabled.
