format: 1
id: cluster-autoscaler
version: 2
namespace: cluster-autoscaler
needs: [node-pools]

# Requests are in millicores. `fit` Pods fit on a node, even with 110m gone to others, as on kind.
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

with: { busy: "{{ noon }}", replicas: "{{ morning }}" }

steps:
  - id: pending
    checks:
      - use: outcome
        with:
          pending: "{{ morning - 2 * web.fit }}"
          nodes: 2
          state: "!p.enabled && count == 2"
          needs: 2 nodes and autoscaling off
          advice: Run `kubectl replace --force -f default-pool.yaml`.

  - id: enable
    checks:
      - { use: pool-spec, with: { manifest: autoscaled.yaml, autoscaling: { enabled: true, minNodes: 1 }, max: "{{ max_nodes }}" } }
      - use: outcome
        with:
          nodes: "{{ needed }}"
          state: p.enabled && p.maxNodes >= {{ needed }}
          tip: Count the first 2 too. The autoscaler adds just enough for the Pending Pods.

  - id: maximum
    checks:
      - use: outcome
        with:
          replicas: "{{ noon }}"
          pending: "{{ excess }}"
          nodes: "{{ max_nodes }}"
          state: p.enabled && p.maxNodes == {{ max_nodes }}
          needs: autoscaling on and maxNodes {{ max_nodes }}
          refusals:
            - 1 max node group size reached
            - 1 max node group size reached, 1 node(s) didn't match Pod's node affinity/selector
          tip: However many the Pods need, maxNodes has the last word.

  - id: held
    manifests: { ledger-pdb.yaml: PodDisruptionBudget/ledger }
    checks:
      - manifest: ledger-pdb.yaml
        has: { spec: { minAvailable: 1, selector: { matchLabels: { only: { app: ledger } }, matchExpressions: null } } }
        message: A budget keeps minAvailable of the Pods that meet every part of its selector.
      - { use: shrunk, with: { nodes: 2 } }

  - id: release
    checks:
      - { use: shrunk, with: { nodes: 1 } }

  - id: too-large
    checks:
      - use: outcome
        with:
          workload: render
          replicas: "{{ renders }}"
          pending: "{{ renders }}"
          nodes: 0
          state: p.enabled && count < p.maxNodes
          advice: Do steps 2 to 5 first, or apply autoscaled.yaml again and scale web to 0.
          refusals: [1 Insufficient cpu]

  - id: second-pool
    checks:
      - use: pool-spec
        with:
          manifest: big-pool.yaml
          pool: big-pool
          autoscaling: { enabled: true, minNodes: 0 }
          max: 4
          nodes: 0
          offers: &big { cpu: 7910m, memory: 28Gi }
      - use: outcome
        with:
          workload: render
          replicas: "{{ renders }}"
          nodes: "{{ (renders - 1) // (7910 // render) + 1 }}"
          pool: big-pool
          offers: *big
          state: p.enabled && p.minNodes == 0 && p.maxNodes == 4
          needs: autoscaling on from 0 to 4 nodes
          advice: Apply big-pool.yaml.
          tip: How many whole Pods fit on one?

  - id: disable
    checks:
      - { use: pool-spec, with: { manifest: fixed.yaml, autoscaling: { enabled: false } } }
      - use: outcome
        with:
          replicas: "{{ evening }}"
          pending: "{{ stranded }}"
          nodes: 1
          state: "!p.enabled && count == 1"
          needs: autoscaling off at its minimum size
          advice: Apply fixed.yaml before you scale web. If the pool has grown, first apply autoscaled.yaml and let it shrink with web at 0.
          tip: Turning autoscaling off leaves a pool at the size that it has.
