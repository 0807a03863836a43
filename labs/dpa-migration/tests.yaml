format: 1
variants:
  swapped:
    write: { 5-preview/answers.txt: "HPA=6\nDPA=4\n" }
    fails: [preview]
    says: not what the HPA had set
  template-memory:
    replace: [{ file: 6-cut-over/answers.txt, old: 200Mi, new: 256Mi }]
    fails: [cut-over]
    says: Read it from a Pod
  other-conflict:
    replace: [{ file: 1-conflict/conflict.txt, old: kube-controller-manager, new: kubectl }]
    fails: [conflict]
    says: not what the API server answered
  with-advice:
    replace: [{ file: 1-conflict/conflict.txt, old: "\n", new: "\nAdvice follows the error.\n" }]
    fails: []
  worker-as-it-was:
    write: { 9-drop-replicas/answers.txt: "WORKER=3\n" }
    fails: [drop-replicas]
    says: not what a sync of this step's manifest
  scaled-already:
    write: { 10-recreate/answers.txt: "REPLICAS=6\n" }
    fails: [recreate]
    says: row after your `delete`
  corrected:
    solve:
      # Step 7 copies this folder, so its image may well come back under other settings.
      server-side: |
        source "$LAB_DIR/steps/server-side/replay.sh"
        argo_apply start/application.yaml
        argo_release api 4 2-server-side/deployment.yaml
      preview: |
        source "$ARGOCD_FUNCTIONS"
        sed 's/utilization: 40/utilization: 30/' 5-preview/dpa.yaml | kubectl apply -f -
        kubectl wait dpa/api --for=jsonpath='{.status.horizontal.target.desiredReplicas}'=8 --timeout=90s
        kubectl apply -f 5-preview/dpa.yaml
        kubectl wait dpa/api --for=jsonpath='{.status.horizontal.target.desiredReplicas}'=6 --timeout=90s
      # Step 8 comes after steps 9 and 10.
      clean-up: |
        (cd "$LAB_DIR/steps/drop-replicas/solution" && bash -euo pipefail ../replay.sh)
        source "$LAB_DIR/steps/recreate/replay.sh"
        source "$LAB_DIR/steps/clean-up/replay.sh"
    fails: []
  # Git keeps replicas that the files lack, and the answers are true of that.
  faked:
    solve:
      drop-replicas: |
        source "$ARGOCD_FUNCTIONS"
        argo_apply 9-drop-replicas/application.yaml
        argo_json 9-drop-replicas/deployment.yaml '{"spec": {"replicas": 6} }' >"$TMPDIR/deployment.yaml"
        argo_release api 6 "$TMPDIR/deployment.yaml" 9-drop-replicas/worker.yaml
      recreate: |
        source "$LAB_DIR/steps/recreate/replay.sh"
        echo REPLICAS=6 >10-recreate/answers.txt
    fails: [drop-replicas, recreate]
    says: no replicas in Git
free:
  # Without it, Argo CD follows the default branch, which is main.
  "*/application.yaml": [spec.source.targetRevision]
