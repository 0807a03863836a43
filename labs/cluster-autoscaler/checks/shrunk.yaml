format: 1
about: >-
  With web at 0, default-pool has shrunk to the 2 nodes that the protected Pods of ledger and cache keep, or to 1 once
  cache was released, and a key=value file says so.
params:
  step: { about: The step's number. }
  nodes: { about: "2 while cache is protected, and 1 once it is released." }
  busy: { about: Replicas of web that bring several nodes. }
  file: { about: The learner's file. }
evidence:
  scalings: { history: { resource: deployments.apps, name: web, subresource: "*", verbs: [write], by: "*" } }
  pools: { history: { resource: nodepools, name: default-pool, subresource: "*", verbs: [write, delete], by: "*" } }
  budgets: { history: { resource: poddisruptionbudgets, name: ledger, subresource: "*", verbs: [write, delete], by: "*" } }
  pods: { history: { resource: pods, subresource: "*", verbs: [write, delete], by: "*" } }
  deployments: { object: { apiVersion: apps/v1, kind: Deployment } }
  machines: { object: { apiVersion: v1, kind: Node, selector: labrun/node-pool=default-pool } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  mark: "'cluster-autoscaler.kubernetes.io/safe-to-evict'"
  tiny: pods.filter(e, e.ok && (e.name.startsWith('cache-') || e.name.startsWith('ledger-')))
  evictions: tiny.filter(e, e.subresource == 'eviction' && e.by == 'node-pools')
  # What each write left, for web, the pool, the budget and the two Pods.
  loads: "scalings.filter(e, e.ok).map(e, {'n': e.n, 'replicas': e.response.?spec.?replicas.orValue(0)})"
  sizes: >-
    pools.filter(e, e.ok).map(e, {'n': e.n, 'size': e.verb == 'delete' ? 0 : e.response.?status.?size.orValue(0),
      'free': e.verb != 'delete' && e.response.spec.autoscaling.enabled && e.response.spec.autoscaling.minNodes <= nodes})
  guards: >-
    budgets.filter(e, e.ok).map(e, {'n': e.n, 'guarded': e.verb != 'delete'
      && alike(e.response.spec.?selector.orValue({}), {'matchLabels': {'app': 'ledger'} })
      && (alike(e.response.spec.?minAvailable.orValue(0), 1) || e.subresource == 'status' && e.response.status.disruptionsAllowed == 0)})
  places: >-
    tiny.filter(e, e.verb != 'delete' && e.response.?spec.?nodeName.hasValue()).map(e, {
      'n': e.n, 'name': e.name, 'by': e.by, 'node': e.response.spec.nodeName,
      'marked': e.response.metadata.?annotations[?mark].orValue('') == 'false',
      'until': (tiny.filter(it, it.verb == 'delete' && it.name == e.name).map(it, it.n) + [1000000000])[0]})
  peaks: loads.filter(it, it.replicas == busy).map(it, it.n)
  # The last of each at every moment when the pool may have stopped shrinking, and then now. `unmoved` says that neither
  # Pod has been evicted since web was busy: if they share a node, an earlier step put them there.
  moments: >-
    ((loads.filter(it, it.replicas == 0) + sizes.filter(it, it.size <= 2) + guards + places).map(it, it.n) + [999999999]).map(n,
      [([loads, sizes, guards].map(changes, changes.filter(it, it.n <= n).reverse()[?0])
        + ['ledger-', 'cache-'].map(start, places.filter(it, it.name.startsWith(start)))
          .map(changes, changes.filter(it, it.n <= n && n < it.until).reverse()[?0]))
        .map(it, it.orValue({'replicas': -1, 'free': false, 'size': 0, 'guarded': false, 'node': '', 'marked': false}))]
      .map(last, {'idle': last[0].replicas == 0, 'free': last[1].free, 'size': last[1].size, 'guarded': last[2].guarded, 'marked': last[4].marked,
        'apart': last[3].node != '' && last[4].node != '' && last[3].node != last[4].node,
        'unmoved': last[3].node != '' && [?peaks.filter(peak, peak <= n).reverse()[?0]]
          .exists(peak, !evictions.exists(e, peak < e.n && e.n <= n))})[0])
  now: moments[size(moments) - 1]
  stops: moments.filter(m, m.idle && m.free && m.size <= 2 && m.guarded && m.marked && (m.apart || m.unmoved))
  held: stops.exists(m, m.apart)
  marks: places.filter(it, it.by == 'learner' && it.name.startsWith('cache-'))
  releases: marks.filter(it, !it.marked && places.exists(before, before.marked && before.name == it.name && before.n < it.n))
  moves: evictions.filter(e, e.name.startsWith('cache-') && releases.exists(it, it.n < e.n))
  # If the two were never held apart, nothing was left to evict. That is no fault of the release.
  released: >-
    sizes.exists(it, it.free && it.size == 1 && (moves.exists(e, e.n < it.n)
      || !held && [?releases[?0]].exists(r, !sizes.exists(later, it.n < later.n && later.n < r.n))))
  # Only a reset brings step 5 back then, so no other advice is given.
  is_lost: nodes == 1 && held && !now.apart && size(moves) == 0
  done: "nodes == 2 ? size(stops) > 0 && marks.exists(it, it.marked) : released"
checks:
  # Until it is done, these say at once what stands in the way.
  - title: web, ledger and cache are there
    that: done || ['web', 'ledger', 'cache'].all(name, deployments.exists(it, it.metadata.name == name && (name == 'web' || it.spec.replicas == 1)))
    message: This step needs the Deployment web, and ledger and cache with 1 replica each. `labrun reset {{ step }}` brings back one that is deleted.
    look: kubectl get deployments
  - title: Nothing else moved ledger or cache
    if: nodes == 1
    that: done || !is_lost
    message: >-
      ledger and cache no longer run on two different nodes, and not because cache was evicted once its mark was off.
      Run `labrun reset {{ step }}`, and change nothing but the annotation.
  - title: The autoscaler may shrink default-pool
    that: done || now.free || is_lost
    message: This step needs default-pool with autoscaling on and minNodes 1. Apply autoscaled.yaml as step 2 describes it.
    look: kubectl get nodepools
  - title: ledger and cache are on different nodes
    if: nodes == 2
    that: done || now.apart || now.unmoved
    message: >-
      The Pods of ledger and cache do not run on two different nodes any more, as happens when a node goes while one
      is unprotected. To part them, scale web to {{ busy }}, wait for the new nodes, and delete the Pod of cache. Then protect both, and scale web to 0.
      `labrun reset {{ step }}` parts them too.
    look: kubectl get pods -l 'app in (ledger, cache)' -o wide
  - title: The budget of ledger is in force
    if: nodes == 2
    that: done || now.guarded
    message: The cluster does not have the budget that the task describes. Apply ledger-pdb.yaml with those values.
    look: kubectl describe pdb
  - title: The Pod of cache is marked as not safe to evict
    if: nodes == 2
    that: done || now.marked && marks.exists(it, it.marked)
    message: >-
      Give the running Pod of cache itself the annotation cluster-autoscaler.kubernetes.io/safe-to-evict=false, and
      leave it there until the pool has stopped shrinking.
    mistakes:
      - when: tiny.exists(e, e.name.startsWith('cache-') && mark in e.response.?metadata.?labels.orValue({}))
        message: You set a label. The autoscaler reads an annotation.
      - when: deployments.exists(it, mark in it.metadata.?annotations.orValue({}))
        message: One on a Deployment does not reach its Pod.
    look: kubectl get pods -l app=cache -o jsonpath='{.items[*].metadata.annotations}'
  - title: The mark was taken off the Pod of cache
    if: nodes == 1
    that: done || size(releases) > 0 && !now.marked || is_lost
    message: Take the annotation of step 4 off the Pod of cache, and leave it off. If the Pod does not have it, put it on first.
    look: kubectl annotate pods -l app=cache cluster-autoscaler.kubernetes.io/safe-to-evict-
  - title: web was scaled to 0
    that: done || now.idle || is_lost
    message: Scale web to 0 as step 4 says, and leave it so until the pool has stopped shrinking.
    look: kubectl get deployment web
  - title: No node of default-pool is cordoned
    if: nodes == 1
    that: done || !machines.exists(it, it.spec.?unschedulable.orValue(false))
    message: No Pod can move to a cordoned node. Uncordon it.
    look: kubectl get nodes
  - title: The autoscaler has removed all the nodes that it should
    that: done
    wait: 40
    message: >-
      The pool has not shrunk as far as the lab's own Pods allow. Undo any other change to Pods, budgets or nodes.
      `labrun reset {{ step }}` does that too.
    look: kubectl get pods -o wide

  # Each reads `done`, so that no prediction is judged before it has been tried.
  - title: MOVED names no other kind of object
    if: nodes == 1
    that: answer.?MOVED.orValue('').lowerAscii().matches('^((deploy|po|replicaset|rs)[^/]*/)?[^/]*$') || answer.MOVED.lowerAscii().contains('ledger')
    message: The task asks for a Deployment.
  - title: MOVED is the Deployment whose Pod was evicted
    if: nodes == 1
    # The Pod's own name will do.
    actual: captures(answer.MOVED, r'^(.*?)(?:-[^\Waeiou]{5,10}-[^\Waeiou]{5})?$')[0][0]
    oneOf: "done ? ['cache'] : []"
    message: That is not the name of the Deployment whose Pod may be evicted once the mark is off.
    mistakes:
      - when: answer.MOVED.lowerAscii().contains('ledger')
        message: The budget of step 4 allows no eviction of ledger.
    look: kubectl get events --field-selector reason=ScaleDown
  - title: NODES is the size at which the pool stopped
    actual: answer.NODES
    oneOf: "done ? [nodes] : []"
    message: That is not how many nodes default-pool keeps {% if nodes == 2 %}while both Pods are protected{% else %}once the mark is off{% endif %}.
    mistakes:
      - when: alike(answer.NODES, 1) && !held
        message: An earlier change had put both Pods on one node. The task asks about Pods on different nodes.
      - when: alike(answer.NODES, 1)
        message: That is the minimum. Were ledger and cache on the same node, and may either Pod be moved?
    look: kubectl get nodepools
