format: 1
id: cluster-autoscaler
namespace: cluster-autoscaler
needs: [node-pools]

# Requests are in millicores. `fit` is how many Pods a node takes, even with 110m gone to other Pods, as on kind.
variables:
  web: { choice: [{ cpu: 500, fit: 3 }, { cpu: 550, fit: 3 }, { cpu: 600, fit: 3 }, { cpu: 700, fit: 2 }, { cpu: 800, fit: 2 }] }
  needed: { range: [3, 4] }
  spare: { range: [0, 1] }
  morning: { cel: web.fit * needed - spare }
  headroom: { range: [1, 2] }
  max_nodes: { cel: needed + headroom }
  excess: { range: [1, 4] }
  noon: { cel: web.fit * max_nodes + excess }
  render: { choice: [2200, 2500, 2800, 3200] }
  renders: { range: [3, 5] }
  stranded: { range: [1, 2] }
  evening: { cel: web.fit + stranded }

steps:
  - id: pending
    files: [pending.txt]
    evidence:
      verdicts: { history: { resource: pods, subresource: status, by: controller } }
      answer: { file: { path: pending.txt, as: key-value } }
    let:
      refusals: >-
        verdicts.filter(e, e.ok && e.name.startsWith('web-'))
          .map(e, e.response.status.conditions.filter(c, c.type == 'PodScheduled' && c.status == 'False')).flatten()
    checks:
      - { use: scaled, with: { workload: web, replicas: "{{ morning }}" } }
      - use: outcome
        with:
          workload: web
          replicas: "{{ morning }}"
          pool: default-pool
          state: "!p.enabled && p.size == 2"
          when: on the first 2 nodes
          refused: scheduler
          file: pending.txt
          keys: [PENDING]
      - title: SHORTAGE is what the scheduler found wanting
        # The rest of the message counts nodes, and kind has one more.
        actual: captures(answer.SHORTAGE, r'(Insufficient \w+)').flatten().join(' and ')
        oneOf: refusals.map(c, captures(c.message, r'(Insufficient \w+)')).flatten().flatten()
        message: That is not the shortage that the scheduler named. It is two words, and the first is Insufficient.
        look: kubectl get events --field-selector reason=FailedScheduling

  - id: enable
    manifests:
      - { path: autoscaled.yaml, objects: [NodePool/default-pool] }
    files: [enable.txt]
    checks:
      - use: pool-spec
        with:
          manifest: autoscaled.yaml
          what: turns autoscaling on, from 1 to {{ max_nodes }} nodes
          autoscaling: { enabled: true, minNodes: 1, maxNodes: "{{ max_nodes }}" }
      - { use: scaled, with: { workload: web, replicas: "{{ morning }}" } }
      - use: outcome
        with:
          workload: web
          replicas: "{{ morning }}"
          pool: default-pool
          state: p.enabled
          when: with autoscaling on
          refused: nobody
          file: enable.txt
          keys: [NODES]
          nodes_help: Count the first 2 too. The autoscaler adds just enough for the Pending Pods, in whole Pods for each node.

  - id: maximum
    files: [maximum.txt]
    evidence:
      pools: &learners-pools { history: { resource: nodepools, name: default-pool, verbs: [write] } }
    checks:
      - { use: scaled, with: { workload: web, replicas: "{{ noon }}" } }
      - &enabled
        title: Autoscaling was turned on
        that: pools.exists(e, e.ok && e.response.spec.autoscaling.enabled)
        message: This step needs the autoscaling of step 2. Do that step first.
      - use: outcome
        with:
          workload: web
          replicas: "{{ noon }}"
          pool: default-pool
          state: p.enabled
          when: with autoscaling on
          refused: autoscaler
          file: maximum.txt
          keys: [NODES, PENDING]
          nodes_help: However many the Pods need, maxNodes has the last word.
      - { use: not-triggered, with: { workload: web, file: maximum.txt } }

  - id: held
    manifests:
      - { path: ledger-pdb.yaml, objects: [PodDisruptionBudget/ledger] }
    files: [held.txt]
    evidence:
      pdb: { file: { path: ledger-pdb.yaml, as: applied } }
      pools: *learners-pools
      marks: &marks { history: { resource: pods, verbs: [write] } }
      scans: &scans { history: { resource: configmaps, name: cluster-autoscaler-status, namespace: kube-system, by: node-pools } }
      scalings: { history: { resource: deployments.apps, name: web, subresource: "*", verbs: [write] } }
      evictions: &evictions { history: { resource: pods, subresource: eviction, by: node-pools } }
      answer: { file: { path: held.txt, as: key-value } }
    let:
      marked: &marked >-
        marks.filter(e, e.ok && e.name.startsWith('cache-') && e.response.metadata.?annotations[?'cluster-autoscaler.kubernetes.io/safe-to-evict'].orValue('') == 'false')
      # The pool's size each time that the autoscaler found nothing more to remove.
      rests: >-
        scans.filter(e, e.ok && e.response.data.status.contains('NoCandidates') && [at(scalings, e)].exists(it, has(it.spec) && it.spec.?replicas.orValue(0) == 0))
          .map(e, {'n': e.n, 'size': captures(e.response.data.status, r'default-pool\s+health:\s+cloudProviderTarget: (\d+)').flatten()})
      evicted: evictions.filter(e, e.ok && !e.name.startsWith('web-') && e.n < rests[0].n)
    checks:
      - title: ledger-pdb.yaml keeps 1 Pod of ledger available
        actual: pdb.spec
        has: { minAvailable: 1, selector: { matchLabels: { app: ledger } } }
      - title: The Pod of cache was marked as not safe to evict
        that: size(marked) > 0
        message: >-
          The Pod of cache was never given the annotation cluster-autoscaler.kubernetes.io/safe-to-evict=false.
          One on the Deployment does not reach its Pod.
        mistakes:
          - when: marks.exists(e, e.ok && 'cluster-autoscaler.kubernetes.io/safe-to-evict' in e.response.metadata.labels)
            message: You set a label. The autoscaler reads an annotation.
        look: kubectl get pods -l app=cache -o jsonpath='{.items[*].metadata.annotations}'
      - { use: scaled, with: { workload: web, replicas: 0 } }
      - *enabled
      - title: The autoscaler has removed all that it can
        that: size(rests) > 0
        wait: 40
        message: It has not finished removing nodes since web was scaled to 0.
        look: &status kubectl -n kube-system describe configmap cluster-autoscaler-status
      - title: Both Pods were protected in time
        that: size(evicted) == 0
        message: The autoscaler evicted a Pod before it was protected. Run `labrun reset 4`, and protect both before you scale web down.
        show: { evicted: "evicted.map(e, e.name)" }
      - title: NODES is the size at which the pool stopped
        actual: answer.NODES
        oneOf: rests[0].size
        message: That is not how many nodes default-pool kept.
        mistakes:
          - when: answer.NODES == '1'
            message: That is the minimum. Which nodes are ledger and cache on, and may either Pod be moved?
        look: kubectl get pods -o wide

  - id: release
    files: [release.txt]
    evidence:
      pools: *learners-pools
      marks: *marks
      scans: *scans
      evictions: *evictions
      answer: { file: { path: release.txt, as: key-value } }
    let:
      marked: *marked
      released: >-
        marks.filter(e, e.ok && e.name.startsWith('cache-') && marked.exists(it, it.n < e.n) && !marked.exists(it, it.n == e.n))
      moved: evictions.filter(e, e.ok && !e.name.startsWith('web-') && released.exists(it, it.n < e.n))
      rests: >-
        scans.filter(e, e.ok && e.response.data.status.contains('NoCandidates') && moved.exists(it, it.n < e.n))
          .map(e, captures(e.response.data.status, r'default-pool\s+health:\s+cloudProviderTarget: (\d+)').flatten())
    checks:
      - title: The mark was taken off the Pod of cache
        that: size(released) > 0
        message: The history has no write of yours that took the annotation of step 4 off that Pod, or made it "true".
        look: kubectl annotate pods -l app=cache cluster-autoscaler.kubernetes.io/safe-to-evict-
      - *enabled
      - title: The autoscaler drained a node
        that: size(rests) > 0
        wait: 40
        message: It has evicted no Pod since. web has to stay at 0 replicas until it has.
        look: *status
      - title: MOVED is the Deployment whose Pod was evicted
        actual: answer.MOVED.split('-')[0]
        oneOf: moved.map(e, e.name.split('-')[0])
        message: That is not whose Pod the autoscaler evicted.
        mistakes:
          - when: answer.MOVED.startsWith('ledger')
            message: Its budget is still there.
        look: kubectl get events --field-selector reason=ScaleDown
      - title: NODES is the size at which the pool stopped
        actual: answer.NODES
        oneOf: rests[0]
        message: That is not how many nodes default-pool kept.
        look: kubectl get nodepools

  - id: too-large
    files: [too-large.txt]
    evidence:
      pools: *learners-pools
      sizes: { history: { resource: nodepools, name: default-pool, subresource: status, by: node-pools } }
      scalings: { history: { resource: deployments.apps, name: render, subresource: "*", verbs: [write] } }
      events: { history: { resource: events, by: node-pools } }
      answer: { file: { path: too-large.txt, as: key-value } }
    let:
      refusals: events.filter(e, e.ok && e.response.reason == 'NotTriggerScaleUp' && e.response.involvedObject.name.startsWith('render-'))
    checks:
      - { use: scaled, with: { workload: render, replicas: "{{ renders }}" } }
      - *enabled
      - title: The autoscaler has answered for render
        that: size(refusals) > 0
        wait: 30
        message: No Pod of render has a NotTriggerScaleUp event. If big-pool was there first, `labrun reset 6` takes you back.
        look: kubectl describe pods -l app=render
      - title: ADDED is how many nodes the autoscaler added
        actual: answer.ADDED
        equals: "[at(sizes, refusals[0]).status.size - at(sizes, scalings[0]).status.size].map(change, change > 0 ? change : 0)[0]"
        message: That is not how many it added. Would a Pod of render fit on a new node of this pool?
        look: kubectl get nodepools
      - { use: not-triggered, with: { workload: render, file: too-large.txt } }

  - id: second-pool
    manifests:
      - { path: big-pool.yaml, objects: [NodePool/big-pool] }
    files: [second-pool.txt]
    checks:
      - use: pool-spec
        with:
          manifest: big-pool.yaml
          what: turns autoscaling on, from 0 to 4 nodes
          autoscaling: { enabled: true, minNodes: 0, maxNodes: 4 }
          nodes: 0
          offers: { cpu: 7910m, memory: 28Gi }
      - { use: scaled, with: { workload: render, replicas: "{{ renders }}" } }
      - use: outcome
        with:
          workload: render
          replicas: "{{ renders }}"
          pool: big-pool
          state: p.enabled
          when: with big-pool there
          refused: nobody
          file: second-pool.txt
          keys: [NODES]
          nodes_help: How many whole Pods of render fit on one?

  - id: disable
    manifests:
      - { path: fixed.yaml, objects: [NodePool/default-pool] }
    files: [disable.txt]
    evidence:
      pools: *learners-pools
    checks:
      - use: pool-spec
        with:
          manifest: fixed.yaml
          what: turns autoscaling off
          autoscaling: { enabled: false }
      - title: It was turned off as step 5 left the pool
        that: pools.exists(e, e.ok && !e.response.spec.autoscaling.enabled && e.response.?status.?size.orValue(0) == 1)
        message: The pool was not at its minimum then. Run `labrun reset 8`, and apply the file before you scale web.
      - { use: scaled, with: { workload: web, replicas: "{{ evening }}" } }
      - use: outcome
        with:
          workload: web
          replicas: "{{ evening }}"
          pool: default-pool
          state: "!p.enabled && p.generation > 2"
          when: with autoscaling off again
          refused: scheduler
          file: disable.txt
          keys: [NODES, PENDING]
          nodes_help: Turning autoscaling off leaves a pool at the size that it has.
