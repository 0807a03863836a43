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
free:
  "*/deployment.yaml": ["*.cpu"]
  8-hand-over/last-applied.yaml: ["*.cpu", "*.image"]
  4-hold/application.yaml: [spec.syncPolicy.automated]
