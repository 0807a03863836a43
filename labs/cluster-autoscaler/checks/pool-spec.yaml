format: 1
about: A manifest's NodePool is applied.
params:
  manifest: { about: The file. }
  pool: { about: Its NodePool., default: default-pool }
  autoscaling: { about: Fields that it must have. }
  max: { about: Its maxNodes., default: null }
  nodes: { about: Its numNodes., default: 2 }
  offers: { about: What a node offers., default: { cpu: 1930m, memory: 6Gi } }
manifests: { "{{ manifest }}": "NodePool/{{ pool }}" }
evidence:
  # A slip would replace nodes. In the file, `grade` finds it before applying it.
  file: { file: { path: "{{ manifest }}", as: yaml } }
  pools: { object: { apiVersion: labrun.internal/v1, kind: NodePool } }
checks:
  - { title: The nodes have the right size, actual: file.spec.node.allocatable, is: "{{ offers }}" }
  - title: The nodes have nothing more
    each: "pool == 'big-pool' ? ['taints'] : ['taints', 'labels']"
    that: file.spec.node[?item].orValue(null) in [null, {}, []]
    message: spec.node has more than the task asks for. Take it out.
  - { title: numNodes is right, actual: file.spec.?numNodes.orValue(0), is: "{{ nodes }}" }
  - { title: maxNodes is right, if: max != null, actual: file.spec.autoscaling.maxNodes, is: "{{ max }}" }
  - manifest: "{{ manifest }}"
    as: applied
    has: { spec: { autoscaling: "{{ autoscaling }}" } }
    mistakes:
      - when: autoscaling.enabled && !applied.spec.autoscaling.enabled
        message: A minimum and a maximum do nothing until autoscaling is enabled.
  - title: big-pool has not been changed since
    if: pool == 'big-pool'
    that: >-
      !pools.exists(it, it.metadata.name == pool && !(alike(it.spec.autoscaling, applied.spec.autoscaling)
        && alike(it.spec.node.allocatable, offers) && it.spec.node.?taints.orValue([]) == []))
    message: The pool in the cluster differs from big-pool.yaml. Make it as the file has it.
