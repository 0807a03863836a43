format: 1
about: >-
  The scheduler has had its say on every Pod of a Deployment while a pool was in some state, and a key=value file
  predicts the pool's nodes and the Pods left Pending.
params:
  workload: { about: The Deployment's name. }
  replicas: { about: Its replicas at the time. }
  pool: { about: The pool's name. }
  state: { about: "CEL that picks the time, over the pool's `enabled`, `size` and `generation`, as fields of `p`." }
  when: { about: The same in words. }
  refused: { about: "Who has the last word on a Pod that stays Pending: `scheduler`, `autoscaler`, or `nobody` if none stays." }
  file: { about: The learner's file. }
  keys: { about: "Which of NODES and PENDING the file holds." }
  nodes_help: { about: What to add about a wrong NODES., default: "" }
evidence:
  statuses: { history: { resource: deployments.apps, name: "{{ workload }}", subresource: status, by: controller } }
  pools: { history: { resource: nodepools, name: "{{ pool }}", subresource: "*", verbs: [write], by: "*" } }
  verdicts: { history: { resource: pods, subresource: status, by: controller } }
  events: { history: { resource: events, by: node-pools } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  states: >-
    pools.filter(e, e.ok).map(e, {'n': e.n, 'ok': true, 'dryRun': false, 'response': {
      'enabled': e.response.spec.autoscaling.enabled,
      'size': e.response.?status.?size.orValue(0),
      'generation': e.response.metadata.generation} })
  seen: >-
    statuses.filter(e, e.ok && e.response.spec.replicas == replicas && [at(states, e)].exists(p, size(p) > 0 && ({{ state }})))
      .map(e, {'ready': e.response.status.?readyReplicas.orValue(0), 'nodes': at(states, e).size})
  last: (seen.filter(it, it.ready == replicas) + [seen[size(seen) - 1]])[0]
  turned_down: >-
    refused == 'scheduler'
      ? verdicts.filter(e, e.ok && e.name.startsWith(workload) && includes(e.response.status, {'conditions': [{'reason': 'Unschedulable'}]})
          && [at(states, e)].exists(p, size(p) > 0 && ({{ state }}))).map(e, e.name)
      : events.filter(e, refused == 'autoscaler' && e.ok && e.response.reason == 'NotTriggerScaleUp'
          && e.response.involvedObject.name.startsWith(workload)).map(e, e.response.involvedObject.name)
checks:
  - title: "Every Pod of {{ workload }} was placed or turned down {{ when }}"
    that: size(seen) > 0 && last.ready + size(turned_down.distinct()) >= replicas
    wait: 40
    message: >-
      {{ workload }} has not yet come to rest with {{ replicas }} replicas {{ when }}.
      If the steps were done in another order, `labrun reset` with this step's number takes you back.
    look: &pods kubectl get pods -l app={{ workload }} -o wide
  - title: NODES is the size of {{ pool }}
    if: "'NODES' in keys"
    actual: answer.NODES
    equals: last.nodes
    message: "That is not how many nodes {{ pool }} had. {{ nodes_help }}"
    look: kubectl get nodepools
  - title: PENDING is how many Pods found no node
    if: "'PENDING' in keys"
    actual: answer.PENDING
    equals: replicas - last.ready
    message: "That is not how many Pods of {{ workload }} were left Pending {{ when }}."
    mistakes:
      - when: alike(answer.PENDING, last.ready)
        message: That is how many were placed.
      - when: quantity(answer.PENDING) < double(replicas - last.ready)
        message: A Pod cannot be split between nodes, so count the whole Pods that fit on one.
    look: *pods
