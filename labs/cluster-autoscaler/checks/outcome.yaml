format: 1
about: >-
  A Deployment has come to rest with some replicas while a pool was in some state, and a key=value file says how. The
  answers are those of the task's own conditions, so a detour on the way there does not change them.
params:
  step: { about: The step's number. }
  workload: { about: The Deployment's name. }
  replicas: { about: Its replicas at the time. }
  pool: { about: The pool's name., default: default-pool }
  offers: { about: What each of its nodes offers., default: { cpu: 1930m, memory: 6Gi } }
  state: { about: "CEL over the pool's `enabled`, `min`, `max` and `size`, as fields of `p`." }
  needs: { about: The same in words. }
  advice: { about: How to bring the pool into that state. }
  nodes: { about: How many nodes the Pods get. }
  fit: { about: How many Pods a node takes. }
  refusals: { about: "If a Pod must have a NotTriggerScaleUp event, the messages that it may have.", default: [] }
  file: { about: The learner's file. }
  keys: { about: "Which of NODES, PENDING, SHORTAGE and ADDED the file holds. With `refusals` it holds MESSAGE too." }
  wrong_nodes: { about: What to say of a wrong NODES., default: "" }
evidence:
  statuses: { history: { resource: deployments.apps, name: "{{ workload }}", subresource: status, by: controller } }
  writes: { history: { resource: nodepools, name: "{{ pool }}", subresource: "*", verbs: [write, delete], by: "*" } }
  events: { history: { resource: events, by: node-pools } }
  deployments: { object: { apiVersion: apps/v1, kind: Deployment } }
  machines: { object: { apiVersion: v1, kind: Node, selector: "labrun/node-pool={{ pool }}" } }
  pools: { object: { apiVersion: labrun.internal/v1, kind: NodePool } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  placed: "replicas < int(fit) * int(nodes) ? replicas : int(fit) * int(nodes)"
  resources: statuses.filter(e, e.ok)[0].response.spec.template.spec.containers.map(c, c.resources)
  now: deployments.filter(it, it.metadata.name == workload)
  said: >-
    events.filter(e, e.ok && e.response.reason == 'NotTriggerScaleUp' && e.response.involvedObject.name.startsWith(workload + '-'))
      .map(e, e.response.message)
  # After each write, whether the Deployment was as the task has it, and whether the pool was.
  loads: >-
    statuses.filter(e, e.ok).map(e, {'n': e.n, 'right': e.response.spec.replicas == replicas
      && e.response.status.?readyReplicas.orValue(0) == placed
      && alike(e.response.spec.template.spec.containers.map(c, c.resources), resources)})
  states: >-
    writes.filter(e, e.ok).map(e, e.verb == 'delete' ? {'n': e.n, 'right': false, 'size': 0} : [{
        'enabled': e.response.spec.autoscaling.enabled, 'min': e.response.spec.autoscaling.minNodes,
        'max': e.response.spec.autoscaling.?maxNodes.orValue(0), 'size': e.response.?status.?size.orValue(0)}]
      .map(p, {'n': e.n, 'size': p.size, 'right': ({{ state }})
        && alike(e.response.spec.node.allocatable, offers) && size(e.response.spec.node.?taints.orValue([])) == 0})[0])
  # The pool's size at each moment when both were.
  rests: >-
    (loads + states).filter(m, m.right && (size(refusals) == 0 || said.exists(it, it in refusals)))
      .map(m, [loads, states].map(changes, changes.filter(it, it.n <= m.n).reverse()[?0].orValue({'right': false})))
      .filter(both, both.all(it, it.right) && both[1].size >= int(nodes)).map(both, both[1].size)
  done: size(rests) > 0
checks:
  # Until it is done, these say at once what stands in the way.
  - title: "{{ pool }} has {{ needs }}"
    that: done || size(states) > 0 && states[size(states) - 1].right
    message: "This step needs {{ pool }} with {{ needs }}, and untainted nodes of {{ offers.cpu }} and {{ offers.memory }}. {{ advice }}"
    look: kubectl get nodepools
  - title: No other pool can take the Pods of {{ workload }}
    if: "'ADDED' in keys"
    that: done || pools.all(it, it.metadata.name == pool)
    message: This step needs {{ pool }} to be the only pool. Delete any other, and apply it again once this step passes.
    look: kubectl get nodepools
  - title: No node of {{ pool }} is cordoned
    that: done || !machines.exists(it, it.spec.?unschedulable.orValue(false))
    message: A cordoned node takes no Pods. Uncordon it.
    look: kubectl get nodes
  - title: "{{ workload }} has the Pods that the lab gave it"
    that: done || now.exists(it, alike(it.spec.template.spec.containers.map(c, c.resources), resources))
    message: "{{ workload }} has been deleted, or its resources have been changed. Undo that. `labrun reset {{ step }}` does so too."
  - title: "{{ workload }} was scaled to {{ replicas }}"
    that: done || !now.exists(it, it.spec.replicas != replicas)
    message: Scale {{ workload }} to {{ replicas }} while {{ pool }} has {{ needs }}, and leave both so until the Pods have come to rest.
    look: kubectl scale deployment {{ workload }} --replicas={{ replicas }}
  - title: The Pods of {{ workload }} have come to rest
    that: done
    wait: 40
    message: >-
      They have not come to rest as they would with only the lab's Pods on these nodes. Undo any other change to Pods or nodes.
      `labrun reset {{ step }}` does that too.
    look: kubectl get pods -l app={{ workload }} -o wide

  # Each reads `rests`, so that no prediction is judged before it has been tried.
  - title: NODES is the size of {{ pool }}
    if: "'NODES' in keys"
    actual: answer.NODES
    oneOf: rests.map(it, int(nodes))
    message: "{{ wrong_nodes }}"
    mistakes:
      - when: rests.exists(it, alike(answer.NODES, it))
        message: The pool did have that many, but only because it had grown for something else.
  - title: ADDED is how many nodes the autoscaler added
    if: "'ADDED' in keys"
    actual: answer.ADDED
    oneOf: rests.map(it, int(nodes))
    message: That is not how many it added to {{ pool }} for {{ workload }}. Would one of its Pods fit on a new node of this pool?
  - title: PENDING is how many Pods found no node
    if: "'PENDING' in keys"
    actual: answer.PENDING
    oneOf: rests.map(it, replicas - placed)
    message: That is not how many of {{ replicas }} Pods stay Pending when {{ pool }} has {{ needs }}.
    mistakes:
      - when: alike(answer.PENDING, placed)
        message: That is how many were placed.
      - when: quantity(answer.PENDING) < double(replicas - placed)
        message: A Pod cannot be split between nodes, so count the whole Pods that fit on one.
  - title: SHORTAGE is what the scheduler found wanting
    if: "'SHORTAGE' in keys"
    # The scheduler's whole message will do. The rest of it counts nodes, and kind has one more.
    actual: >-
      captures(squeeze(answer.SHORTAGE).lowerAscii(),
        answer.SHORTAGE.contains('nodes are available') ? r'(insufficient \w+|memory)' : r'^[\W\d]*(.*?)\W*$').flatten().distinct().join(' and ')
    oneOf: rests.map(it, 'insufficient cpu')
    message: That is not the shortage that kept the Pods of {{ workload }} off these nodes. It is two words, and the first is Insufficient.
    look: kubectl get events --field-selector reason=FailedScheduling
  - title: MESSAGE is the autoscaler's own
    if: size(refusals) > 0
    actual: squeeze(answer.MESSAGE)
    oneOf: rests.map(it, refusals).flatten().distinct()
    message: That is not the whole message of this step's NotTriggerScaleUp event on a Pod of {{ workload }}, word for word.
    mistakes:
      - when: answer.MESSAGE.contains('nodes are available')
        message: That is the scheduler's message. The autoscaler's is in another event.
      - when: squeeze(answer.MESSAGE) in said
        message: The autoscaler said that while the pools were not as this step needs them.
      - when: events.exists(e, e.ok && e.response.message == squeeze(answer.MESSAGE))
        message: The autoscaler said that of another Pod, or in another event.
    look: kubectl get events --field-selector reason=NotTriggerScaleUp
