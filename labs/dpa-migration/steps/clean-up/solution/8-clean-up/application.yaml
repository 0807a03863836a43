apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: api
  namespace: argocd
spec:
  project: default
  source:
    repoURL: file:///lab.git
    targetRevision: main
    path: .
  destination:
    server: https://kubernetes.default.svc
    namespace: payments
  ignoreDifferences:
    - group: apps
      kind: Deployment
      managedFieldsManagers:
        - datadog-cluster-agent
  syncPolicy:
    syncOptions:
      - RespectIgnoreDifferences=true
