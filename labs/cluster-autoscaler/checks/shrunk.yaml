format: 1
about: With web at 0, default-pool has shrunk as far as ledger and cache allow.
params:
  step: { about: The step's id. }
  nodes: { about: "2 while cache is protected, and then 1." }
  busy: { about: Replicas of web that bring several nodes. }
evidence:
  pools: { history: { change: nodepools/default-pool/*, by: "*" } }
  scalings: { history: { write: deploy/web/*, by: "*" } }
  budgets: { history: { change: pdb/ledger/*, by: "*" } }
  pods: { history: { change: pods/*/*, by: "*" } }
  deployments: { object: Deployment }
  machines: { object: { kind: Node, selector: labrun/node-pool=default-pool } }
  answer: { file: { path: "{{ step }}.txt", as: key-value } }
let:
  mark: "'cluster-autoscaler.kubernetes.io/safe-to-evict'"
  tiny: pods.filter(e, e.name.matches('^(cache|ledger)-'))
  evictions: tiny.filter(e, e.subresource == 'eviction' && e.by == 'node-pools')
  loads: "scalings.map(e, {'n': e.n, 'web': e.response.?spec.?replicas.orValue(0)})"
  sizes: >-
    pools.map(e, {'n': e.n, 'size': e.verb == 'delete' ? 0 : e.response.?status.?size.orValue(0),
      'free': e.verb != 'delete' && e.response.spec.autoscaling.enabled && e.response.spec.autoscaling.minNodes <= nodes})
  places: >-
    tiny.filter(e, e.verb != 'delete' && e.response.?spec.?nodeName.hasValue()).map(e, {
      'n': e.n, 'name': e.name, 'app': e.name.split('-')[0], 'by': e.by, 'node': e.response.spec.nodeName,
      'marked': e.response.metadata.?annotations[?mark].orValue('') == 'false',
      'until': tiny.filter(it, it.verb == 'delete' && it.name == e.name)[?0].?n.orValue(1000000000)})
  nowhere: "{'node': '', 'marked': false}"
  # `calm`: no eviction since web was busy, so if the two share a node, an earlier step did that.
  moments: >-
    overTime({'web': -1, 'free': false, 'guarded': false, 'calm': false, 'ledger': nowhere, 'cache': nowhere}, loads + sizes
      + loads.filter(it, it.web == busy).map(it, {'n': it.n, 'calm': true}) + evictions.map(e, {'n': e.n, 'calm': false})
      + budgets.map(e, {'n': e.n, 'guarded': e.verb != 'delete'
        && alike(e.response.spec.?selector.orValue({}), {'matchLabels': {'app': 'ledger'} })
        && (includes(e.response.spec, {'minAvailable': 1}) || e.subresource == 'status' && e.response.status.disruptionsAllowed == 0)})
      + tiny.map(e, {'n': e.n, e.name.split('-')[0]:
        places.filter(it, it.app == e.name.split('-')[0] && it.n <= e.n && e.n < it.until).reverse()[?0].orValue(nowhere)}))
  now: moments.reverse()[0]
  apart: now.ledger.node != '' && !(now.cache.node in ['', now.ledger.node])
  stops: >-
    moments.filter(m, m.web == 0 && m.free && m.size <= 2 && m.guarded && m.cache.marked
      && m.ledger.node != '' && (m.calm || m.cache.node != m.ledger.node))
  held: stops.exists(m, m.cache.node != m.ledger.node)
  marks: places.filter(it, it.by == 'learner' && it.app == 'cache')
  marked: marks.exists(it, it.marked)
  releases: marks.filter(it, !it.marked && places.exists(was, was.marked && was.name == it.name && was.n < it.n))
  moves: evictions.filter(e, e.name.startsWith('cache-') && releases.exists(it, it.n < e.n))
  # If the two were never held apart, there was nothing to evict.
  done: >-
    nodes == 2 ? stops != [] && marked : sizes.exists(it, it.free && it.size == 1 && (moves.exists(e, e.n < it.n)
      || !held && releases != [] && !sizes.exists(later, it.n < later.n && later.n < releases[0].n)))
checks:
  - title: The pool has shrunk as far as it may
    that: done
    wait: 40
    look: kubectl get nodepools,pdb,pods -o wide
    obstacles:
      - when: size(deployments.filter(it, it.metadata.name == 'web' || it.metadata.name in ['ledger', 'cache'] && it.spec.replicas == 1)) < 3
        message: This step needs web, and 1 replica each of ledger and cache. `labrun reset {{ step }}` brings them back.
      - when: nodes == 1 && held && !apart && moves == []
        message: ledger and cache are no longer apart, and not because the mark came off. Run `labrun reset release`, and change only the annotation.
      - { when: "!now.free", message: default-pool needs autoscaling on and minNodes 1. Apply autoscaled.yaml as in step 2. }
      - when: nodes == 2 && !apart && !(now.calm && now.ledger.node != '')
        message: >-
          ledger and cache are no longer apart, as when a node goes while one is unprotected. To part them, scale web to {{ busy }},
          wait for the new nodes, and delete the Pod of cache. Then do this step again.
      - { when: nodes == 2 && !now.guarded, message: The cluster lacks the task's budget. Apply ledger-pdb.yaml. }
      - when: nodes == 2 && !marked && tiny.exists(e, e.name.startsWith('cache-') && mark in e.response.metadata.labels)
        message: You set a label on cache. The autoscaler reads an annotation.
      - when: nodes == 2 && !(marked && now.cache.marked)
        message: Annotate the running Pod of cache as the task says, and leave it so. An annotation on a Deployment does not reach its Pod.
      - when: nodes == 1 && (releases == [] || now.cache.marked)
        message: Take the annotation of step 4 off the Pod of cache. If the Pod lacks it, put it on first.
      - { when: now.web != 0, message: "Scale web to 0, and let the pool shrink." }
      - when: nodes == 1 && machines.exists(it, it.spec.unschedulable)
        message: No Pod can move to a cordoned node. Uncordon it.
    mistakes:
      - message: Undo any change to Pods, budgets or nodes beyond the task. `labrun reset {{ step }}` does that too.
  - title: MOVED is the Deployment whose Pod was evicted
    if: nodes == 1
    # The Pod's own name will do.
    actual: captures(answer.MOVED, r'(?i)^(?:(?:deploy|po|replicaset|rs)[\w.]* */)?([^/]*?)(?:-[^\Waeiou]{5,10}-[^\Waeiou]{5})?$').flatten().join('')
    oneOf: "done ? ['cache'] : []"
    message: That is not the Deployment whose Pod may be evicted once the mark is off.
    mistakes: [{ when: answer.MOVED.lowerAscii().contains('ledger'), message: The budget allows no eviction of ledger. }]
answers:
  "{{ step }}.txt":
    NODES:
      number: "done ? nodes : null"
      message: That is not how many nodes default-pool keeps.
      wrong: { 1: "That is the minimum. Unless a slip joined them, ledger and cache are on different nodes. May either be moved?" }
