format: 1
id: cluster-autoscaler
version: 2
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
    checks:
      - use: outcome
        with:
          step: 1
          workload: web
          replicas: "{{ morning }}"
          state: "!p.enabled && p.size == 2"
          needs: 2 nodes and autoscaling off
          advice: "`kubectl replace --force -f default-pool.yaml` makes the pool anew from the file that you were given."
          nodes: 2
          fit: "{{ web.fit }}"
          file: pending.txt
          keys: [PENDING, SHORTAGE]

  - id: enable
    manifests:
      - { path: autoscaled.yaml, objects: [NodePool/default-pool] }
    files: [enable.txt]
    checks:
      - use: pool-spec
        with:
          manifest: autoscaled.yaml
          what: turns autoscaling on, from 1 node
          autoscaling: { enabled: true, minNodes: 1 }
          max: "{{ max_nodes }}"
      - use: outcome
        with:
          step: 2
          workload: web
          replicas: "{{ morning }}"
          state: p.enabled && p.max >= {{ needed }}
          needs: autoscaling on and room to grow
          advice: Apply autoscaled.yaml as the task describes it.
          nodes: "{{ needed }}"
          fit: "{{ web.fit }}"
          file: enable.txt
          keys: [NODES]
          wrong_nodes: >-
            That is not how many nodes the pool grows to for {{ morning }} Pods. Count the first 2 too.
            The autoscaler adds just enough for the Pending Pods, in whole Pods for each node.

  - id: maximum
    files: [maximum.txt]
    checks:
      - use: outcome
        with:
          step: 3
          workload: web
          replicas: "{{ noon }}"
          state: p.enabled && p.max == {{ max_nodes }}
          needs: autoscaling on and maxNodes {{ max_nodes }}
          advice: Apply autoscaled.yaml as step 2 describes it.
          nodes: "{{ max_nodes }}"
          fit: "{{ web.fit }}"
          refusals:
            - "pod didn't trigger scale-up: 1 max node group size reached"
            # For one who comes back to this step once big-pool is there.
            - "pod didn't trigger scale-up: 1 max node group size reached, 1 node(s) didn't match Pod's node affinity/selector"
          file: maximum.txt
          keys: [NODES, PENDING]
          wrong_nodes: That is not how many nodes the pool of step 2 grows to. However many the Pods need, maxNodes has the last word.

  - id: held
    manifests:
      - { path: ledger-pdb.yaml, objects: [PodDisruptionBudget/ledger] }
    files: [held.txt]
    evidence:
      pdb: { file: { path: ledger-pdb.yaml, as: applied } }
    checks:
      - title: ledger-pdb.yaml keeps 1 Pod of ledger available
        actual: pdb.spec
        has: { minAvailable: 1, selector: { matchLabels: { app: ledger } } }
      - title: Its selector asks for nothing more
        that: size(pdb.spec.?selector.?matchLabels.orValue({})) <= 1 && size(pdb.spec.?selector.?matchExpressions.orValue([])) == 0
        message: "A budget covers only the Pods that meet every part of its selector. The task asks for app: ledger alone."
      - { use: shrunk, with: { step: 4, nodes: 2, busy: "{{ noon }}", file: held.txt } }

  - id: release
    files: [release.txt]
    checks:
      - { use: shrunk, with: { step: 5, nodes: 1, busy: "{{ noon }}", file: release.txt } }

  - id: too-large
    files: [too-large.txt]
    checks:
      - use: outcome
        with:
          step: 6
          workload: render
          replicas: "{{ renders }}"
          state: p.enabled && p.size < p.max
          needs: autoscaling on and room to grow
          advice: Do steps 2 to 5 first. If you have changed the pool or web since then, apply autoscaled.yaml and scale web to 0.
          nodes: 0
          fit: 0
          refusals: ["pod didn't trigger scale-up: 1 Insufficient cpu"]
          file: too-large.txt
          keys: [ADDED]

  - id: second-pool
    manifests:
      - { path: big-pool.yaml, objects: [NodePool/big-pool] }
    files: [second-pool.txt]
    evidence:
      applied: { file: { path: big-pool.yaml, as: applied } }
      pools: { object: { apiVersion: labrun.internal/v1, kind: NodePool } }
    checks:
      - use: pool-spec
        with:
          manifest: big-pool.yaml
          what: turns autoscaling on, from 0 nodes
          autoscaling: { enabled: true, minNodes: 0 }
          max: 4
          nodes: 0
          offers: &big { cpu: 7910m, memory: 28Gi }
          without: [taints]
      - title: big-pool has not been changed since
        that: >-
          !pools.exists(it, it.metadata.name == 'big-pool' && !(alike(it.spec.autoscaling, applied.spec.autoscaling)
            && alike(it.spec.node.allocatable, applied.spec.node.allocatable) && alike(it.spec.node.?taints.orValue([]), applied.spec.node.?taints.orValue([]))))
        message: The pool in the cluster differs from big-pool.yaml. Make it as the file has it.
        look: kubectl get nodepool big-pool -o yaml
      - use: outcome
        with:
          step: 7
          workload: render
          replicas: "{{ renders }}"
          pool: big-pool
          offers: *big
          state: p.enabled && p.min == 0 && p.max == 4
          needs: autoscaling on from 0 to 4 nodes
          advice: Apply big-pool.yaml as the task describes it.
          nodes: "{{ (renders - 1) // (7910 // render) + 1 }}"
          fit: "{{ 7910 // render }}"
          file: second-pool.txt
          keys: [NODES]
          wrong_nodes: That is not how many nodes of 7910m the pool grows to for {{ renders }} Pods. How many whole Pods of render fit on one?

  - id: disable
    manifests:
      - { path: fixed.yaml, objects: [NodePool/default-pool] }
    files: [disable.txt]
    checks:
      - use: pool-spec
        with:
          manifest: fixed.yaml
          what: turns autoscaling off
          autoscaling: { enabled: false }
      - use: outcome
        with:
          step: 8
          workload: web
          replicas: "{{ evening }}"
          state: "!p.enabled && p.size == 1"
          needs: autoscaling off at its minimum size
          advice: >-
            Apply fixed.yaml after step 5, and before you scale web. If the pool has grown since step 5, first
            apply autoscaled.yaml, scale web to 0, and wait until the pool has shrunk again.
          nodes: 1
          fit: "{{ web.fit }}"
          file: disable.txt
          keys: [NODES, PENDING]
          wrong_nodes: That is not how many nodes the pool is left with after step 5. Turning autoscaling off leaves a pool at the size that it has.
