format: 1
about: A Deployment came to rest with a pool in some state. No detour changes the answers.
params:
  step: { about: The step's id. }
  workload: { about: The Deployment., default: web }
  replicas: { about: Its replicas. }
  pending: { about: How many find no node., default: 0 }
  nodes: { about: How many nodes the rest get. }
  pool: { about: The NodePool., default: default-pool }
  offers: { about: What a node offers., default: { cpu: 1930m, memory: 6Gi } }
  state: { about: CEL over its autoscaling `p` and its `count` of nodes. }
  needs: { about: The same in words., default: autoscaling on and room to grow }
  advice: { about: How to get there., default: Apply autoscaled.yaml as in step 2. }
  refusals: { about: Reasons for adding no node., default: [] }
  tip: { about: For a wrong NODES., default: "" }
evidence:
  writes: { history: { change: "nodepools/{{ pool }}/*", by: "*" } }
  statuses: { history: { write: "deploy/{{ workload }}/status", by: controller } }
  events: { history: { write: events, by: node-pools } }
  deployments: { object: Deployment }
  machines: { object: { kind: Node, selector: "labrun/node-pool={{ pool }}" } }
  pools: { object: { apiVersion: labrun.internal/v1, kind: NodePool } }
  answer: { file: { path: "{{ step }}.txt", as: key-value } }
let:
  resources: statuses[0].response.spec.template.spec.containers.map(c, c.resources)
  now: deployments.filter(it, it.metadata.name == workload)
  said: events.map(e, e.response).filter(it, it.reason == 'NotTriggerScaleUp' && it.involvedObject.name.startsWith(workload + '-')).map(it, it.message)
  wanted: "refusals.map(why, \"pod didn't trigger scale-up: \" + why)"
  # `size` is -1 while the pool is not as the task has it.
  moments: >-
    overTime({'placed': false, 'size': -1},
      statuses.map(e, {'n': e.n, 'placed': e.response.spec.replicas == replicas
        && e.response.status.?readyReplicas.orValue(0) == replicas - int(pending)
        && alike(e.response.spec.template.spec.containers.map(c, c.resources), resources)})
      + writes.map(e, {'n': e.n, 'size': e.verb == 'delete' ? -1 : [e.response.?status.?size.orValue(0)].map(count,
        [e.response.spec.autoscaling].all(p, {{ state }}) && alike(e.response.spec.node.allocatable, offers)
        && e.response.spec.node.?taints.orValue([]) == [] ? count : -1)[0]}))
  rests: moments.filter(m, m.placed && m.size >= int(nodes) && (wanted == [] || said.exists(it, it in wanted)))
checks:
  - title: The Pods of {{ workload }} have come to rest
    that: rests != []
    wait: 40
    look: kubectl get nodepools,nodes,pods
    obstacles:
      - when: moments.reverse()[0].size < 0
        message: "{{ pool }} needs {{ needs }}, and untainted nodes of {{ offers.cpu }} and {{ offers.memory }}. {{ advice }}"
      - when: step == 'too-large' && pools.exists(it, it.metadata.name != pool)
        message: "{{ pool }} must be the only pool. Delete any other until this step passes."
      - { when: "machines.exists(it, it.spec.unschedulable)", message: A cordoned node takes no Pods. Uncordon it. }
      - when: "!now.exists(it, alike(it.spec.template.spec.containers.map(c, c.resources), resources))"
        message: "{{ workload }} is gone, or its resources have changed. Undo that. `labrun reset {{ step }}` does so too."
      - when: now[0].spec.replicas != replicas
        message: Scale {{ workload }} to {{ replicas }}, and let its Pods come to rest.
    mistakes:
      - message: Undo any change to Pods or nodes beyond the task. `labrun reset {{ step }}` does that too.
  - title: SHORTAGE is what the scheduler lacked
    if: step == 'pending'
    # The scheduler's whole message will do.
    actual: >-
      captures(squeeze(answer.SHORTAGE).lowerAscii(),
        answer.SHORTAGE.contains('nodes are available') ? r'(insufficient \w+|memory)' : r'^[\W\d]*(.*?)\W*$').flatten().distinct().join(' and ')
    oneOf: rests.map(m, 'insufficient cpu')
    message: That is not the shortage that kept the Pods off these nodes. It is two words, and the first is Insufficient.
    look: kubectl get events --field-selector reason=FailedScheduling
# Each reads `rests`, so that no prediction is judged before it is tried.
answers:
  "{{ step }}.txt":
    NODES:
      if: step != 'pending' && step != 'too-large'
      number: rests.map(m, int(nodes))
      message: That is not how many nodes {{ pool }} has for {{ replicas }} Pods. {{ tip }}
      mistakes:
        - when: rests.exists(m, alike(it, m.size))
          message: It did have that many, but only because it had grown for something else.
    ADDED:
      if: step == 'too-large'
      number: rests.map(m, 0)
      message: That is not how many it added. Would one such Pod fit on a new node of this pool?
    PENDING:
      if: step in ['pending', 'maximum', 'disable']
      number: rests.map(m, int(pending))
      mistakes:
        - { when: "alike(it, replicas - int(pending))", message: That is how many were placed. }
        - { when: quantity(it) < double(pending), message: "A Pod cannot be split between nodes, so count the whole Pods that fit on one." }
    MESSAGE:
      if: refusals != []
      text: "rests == [] ? [] : wanted"
      message: That is not the whole message of this step's NotTriggerScaleUp event.
      look: kubectl get events --field-selector reason=NotTriggerScaleUp
      mistakes:
        - { when: it.contains('nodes are available'), message: It is the scheduler's. The autoscaler's is in another event. }
        - { when: squeeze(it) in said, message: The autoscaler said that while the pools were not as this step needs them. }
        - when: events.exists(e, e.response.message == squeeze(it))
          message: The autoscaler said that of another Pod, or in another event.
