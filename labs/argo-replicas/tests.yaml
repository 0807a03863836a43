format: 1
variants:
  old-value:
    write: { 6-remove/answers.txt: "LOWEST=2\n" }
    fails: [remove]
    says: not what the sync without replicas
  user-for-manager:
    replace: [{ file: 1-outage/answers.txt, old: argocd-controller, new: argocd }]
    fails: [outage]
    says: MANAGER column
  diffs-agree:
    replace: [{ file: 5-diff/answers.txt, old: SERVER_SIDE_DIFF=Synced, new: SERVER_SIDE_DIFF=OutOfSync }]
    fails: [diff]
    says: not the status that Argo CD gave
  # Exports, and other spellings of the same settings.
  respelt:
    replace:
      - file: 3-ignore/application.yaml
        old: "jsonPointers:\n        - /spec/replicas"
        new: "name: shop\n      jsonPointers:\n      jqPathExpressions: ['.spec | .[\"replicas\"]']"
      - { file: 4-hold/application.yaml, old: "syncOptions:\n", new: "syncOptions:\n      - ServerSideApply=false\n" }
      - { file: 4-hold/deployment.yaml, old: "  name: shop\nspec:\n", new: &exported "  name: shop\n  namespace: shop\n  resourceVersion: '7'\n  annotations: { deployment.kubernetes.io/revision: '2' }\nstatus: { replicas: 4 }\nspec:\n  revisionHistoryLimit: 10\n" }
      - { file: 5-diff/deployment.yaml, old: "  name: shop\nspec:\n", new: *exported }
      - { file: 5-diff/legacy.yaml, old: "spec:\n", new: "spec:\n  ignoreDifferences:\n  syncPolicy: { automated: { enabled: false, selfHeal: true } }\n" }
    fails: []
  by-the-argocd-command:
    solve:
      self-heal: |
        source "$ARGOCD_FUNCTIONS"
        argocd app set shop --sync-policy automated --self-heal
        argo_release shop 4 2-self-heal/deployment.yaml
        argo_await_flaps shop
      ignore: |
        source "$ARGOCD_FUNCTIONS"
        argocd app patch shop --type merge --patch "$(argo_json 3-ignore/application.yaml | jq '{spec}')"
        argo_await "the flapping stops" argo_holds '.status.sync.status == "Synced" and .operation == null' -n argocd app shop
        argo_release shop 4 3-ignore/deployment.yaml
      hold: |
        source "$ARGOCD_FUNCTIONS"
        argocd app set shop --sync-option RespectIgnoreDifferences=true --sync-option ServerSideApply=true
        argo_release shop 4 4-hold/deployment.yaml
        kubectl -n argocd get application shop -o yaml >4-hold/application.yaml
        kubectl get deployment shop -o json | jq '.spec.replicas = 2' >4-hold/deployment.yaml
    fails: []
  corrected:
    solve:
      outage: |
        source "$ARGOCD_FUNCTIONS"
        sed 's/replicas: 2/replicas: 3/' 1-outage/deployment.yaml >"$TMPDIR/deployment.yaml"
        argo_release shop 4 "$TMPDIR/deployment.yaml"
        argo_push 1-outage/deployment.yaml
        argo_sync shop
      hold: |
        source "$ARGOCD_FUNCTIONS"
        argo_release shop 4 4-hold/deployment.yaml
        sed -i 's/shop:1.4/&.1/' 4-hold/deployment.yaml
        source "$LAB_DIR/steps/hold/replay.sh"
        # A later try that dips takes nothing away.
        sed 's/shop:1.4.1/shop:1.4.2/' 4-hold/deployment.yaml >"$TMPDIR/deployment.yaml"
        argo_apply 3-ignore/application.yaml
        argo_release shop 4 "$TMPDIR/deployment.yaml"
      hand-over: |
        source "$ARGOCD_FUNCTIONS"
        argo_apply 8-hand-over/application.yaml
        argo_release shop 4 8-hand-over/deployment.yaml
        sed -i 's/shop:1.8/&.1/' 8-hand-over/deployment.yaml
        source "$LAB_DIR/steps/hand-over/replay.sh"
        # Nor does doing an earlier step again.
        source "$LAB_DIR/steps/remove/replay.sh"
    fails: []
  faked:
    solve:
      # It holds because Git has 4 replicas. The right manifest follows, and is never synced.
      hold: |
        source "$ARGOCD_FUNCTIONS"
        argo_json 3-ignore/application.yaml '{"spec": {"syncPolicy": null} }' >4-hold/application.yaml
        argo_apply 4-hold/application.yaml
        sed 's/replicas: 2/replicas: 4/' 4-hold/deployment.yaml >"$TMPDIR/deployment.yaml"
        argo_release shop 4 "$TMPDIR/deployment.yaml"
        argo_push 4-hold/deployment.yaml
      # The first release dips and empties the note, so the second holds with no edit.
      hand-over: |
        source "$ARGOCD_FUNCTIONS"
        argo_apply 8-hand-over/application.yaml
        argo_release shop 4 8-hand-over/deployment.yaml
        sed -i 's/shop:1.8/&.1/' 8-hand-over/deployment.yaml
        argo_release shop 4 8-hand-over/deployment.yaml
        kubectl apply view-last-applied deployment/shop >8-hand-over/last-applied.yaml
    fails: [hold, hand-over]
    says: it held because that commit had the live value
free:
  "*/deployment.yaml": ["*.requests"]
  8-hand-over/last-applied.yaml: ["*.requests", "*.image"]
  4-hold/application.yaml: [spec.syncPolicy.automated]
  # Without it, Argo CD follows the default branch, which is main.
  "*.yaml": [spec.source.targetRevision]
