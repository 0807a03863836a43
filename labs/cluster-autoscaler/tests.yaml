format: 1
variants:
  whole-message:
    replace: [{ file: pending.txt, old: Insufficient cpu, new: "0/2 nodes are available: 2 Insufficient cpu." }]
    fails: []
  loose-spelling:
    replace:
      - { file: pending.txt, old: Insufficient cpu, new: '"insufficient  CPU."' }
      - { file: release.txt, old: cache, new: cache-7fcdbd7ccb-4hc5j }
    fails: []
  hedged:
    replace:
      - { file: pending.txt, old: Insufficient cpu, new: Insufficient cpu or memory }
      - { file: release.txt, old: cache, new: cache-or-ledger }
    fails: [pending, release]
  either-deployment:
    replace: [{ file: release.txt, old: cache, new: ledger/cache }]
    fails: [release]
  straight-to-the-minimum:
    write: { held.txt: "NODES=1\n" }
    fails: [held]
    says: That is the minimum
  other-pods-event:
    replace: [{ file: too-large.txt, old: Insufficient cpu, new: max node group size reached }]
    fails: [too-large]
    says: of another Pod
  back-to-two:
    replace: [{ file: disable.txt, old: NODES=1, new: NODES=2 }]
    fails: [disable]
    says: at the size that it has

  # Each wrong manifest costs its own step, and a respelt one replaces no node.
  neutralised:
    replace:
      - { file: autoscaled.yaml, old: "    allocatable:\n      cpu: 1930m", new: "    taints: []\n    allocatable:\n      cpu: '1.93'" }
      - { file: ledger-pdb.yaml, old: "app: ledger", new: "app: ledger, tier: db" }
      - { file: big-pool.yaml, old: "memory: 28Gi", new: "memory: 28Gi\n      pods: 1" }
    fails: [held, second-pool]
    says: every part of its selector

  corrected:
    solve:
      # Nodes of 1930 CPUs: the pool shrinks to one, which ledger and cache then share.
      enable: |
        echo NODES={{ needed }} >enable.txt
        sed 's/1930m/"1930"/' autoscaled.yaml | kubectl apply -f -
        kubectl wait nodepool/default-pool --timeout=60s --for=jsonpath='{.status.size}=1'
        kubectl apply -f autoscaled.yaml
      maximum: |
        sed 's/maxNodes: .*/maxNodes: 20/' autoscaled.yaml | kubectl apply -f -
        kubectl scale deployment web --replicas={{ noon }}
        kubectl rollout status deployment/web --timeout=60s
        kubectl apply -f autoscaled.yaml
        printf 'NODES={{ max_nodes }}\nPENDING={{ excess }}\n' >maximum.txt
        bash "$LAB_DIR/refusal.sh" web >>maximum.txt
      held: &in-two-stages |
        echo NODES=2 >held.txt
        kubectl delete nodes -l labrun/node-pool
        kubectl apply -f ledger-pdb.yaml
        kubectl annotate pods -l app=cache cluster-autoscaler.kubernetes.io/safe-to-evict=false
        kubectl scale deployment web --replicas=1
        until [ "$(kubectl get nodepool default-pool -o jsonpath='{.status.size}')" -le 2 ]; do sleep 0.3; done
        kubectl scale deployment web --replicas=0
      second-pool: |
        sed 's/7910m/"7910"/' big-pool.yaml | kubectl apply -f -
        kubectl rollout status deployment/render --timeout=60s
        kubectl apply -f big-pool.yaml
        echo NODES={{ (renders - 1) // (7910 // render) + 1 }} >second-pool.txt
      disable: |
        kubectl scale deployment web --replicas={{ evening }}
        kubectl rollout status deployment/web --timeout=60s
        kubectl apply -f fixed.yaml
        kubectl apply -f autoscaled.yaml
        kubectl scale deployment web --replicas=0
        kubectl wait nodepool/default-pool --timeout=60s --for=jsonpath='{.status.size}=1'
        kubectl apply -f fixed.yaml
        kubectl scale deployment web --replicas={{ evening }}
    fails: []

  # The budget is put right only once ledger has been evicted. That leaves step 5 nothing to evict.
  protected-too-late:
    solve:
      held: |
        echo NODES=2 >held.txt
        sed 's/app: ledger/app: leger/' ledger-pdb.yaml | kubectl apply -f -
        bash -e "$LAB_DIR/steps/held/replay.sh"
        kubectl wait nodepool/default-pool --timeout=60s --for=jsonpath='{.status.size}=1'
        kubectl apply -f ledger-pdb.yaml
      release: |
        printf 'MOVED=cache\nNODES=1\n' >release.txt
        bash -e "$LAB_DIR/steps/release/replay.sh"
    fails: [held]
    says: To part them

  # Each failing answer is true of what happened, which is not what the task asks for.
  true-of-the-mistake:
    solve:
      enable: |
        kubectl apply -f autoscaled.yaml
        kubectl scale deployment web --replicas={{ noon }}
        kubectl wait deployment/web --timeout=60s --for=jsonpath='{.status.readyReplicas}={{ noon - excess }}'
        kubectl scale deployment web --replicas={{ morning }}
        echo NODES={{ max_nodes }} >enable.txt
      held: *in-two-stages
      release: |
        printf 'MOVED=ledger\nNODES=1\n' >release.txt
        kubectl delete pdb ledger
        kubectl wait nodepool/default-pool --timeout=60s --for=jsonpath='{.status.size}=1'
        bash -e "$LAB_DIR/steps/release/replay.sh"
      disable: |
        printf 'NODES=2\nPENDING=0\n' >disable.txt
        kubectl scale deployment web --replicas={{ evening }}
        kubectl rollout status deployment/web --timeout=60s
        kubectl apply -f fixed.yaml
    fails: [enable, release, disable]
    says: grown for something else
