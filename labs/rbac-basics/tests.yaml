format: 1
variants:
  error-of-another-account:
    replace: [{ file: forbidden.txt, old: "{{ app }}", new: default }]
    fails: [forbidden]
    says: word for word
  answers-from-before-the-binding:
    replace: [{ file: can-i.txt, old: "=yes", new: "=no" }]
    fails: [ask]
  too-wide:
    replace:
      - { file: role.yaml, old: "[get, list]", new: '["*"]' }
      - { file: backup-role.yaml, old: "resourceNames: [{{ secret }}]", new: "" }
    fails: [grant, narrow]
  # The files are right, so only the access reviews can see this.
  another-binding:
    solve:
      grant: |
        kubectl create clusterrolebinding shortcut --clusterrole=cluster-admin --user="$LAB_USER"
        kubectl apply -f role.yaml -f binding.yaml
    fails: [grant]
    says: allows more than the task asks for
  split-rules-and-a-user:
    replace:
      - { file: role.yaml, old: "[get, list]", new: "[list]\n  - { apiGroups: [''], resources: [configmaps], verbs: [get] }" }
      - { file: binding.yaml, old: "ServiceAccount\n    name: {{ app }}\n    namespace: {{ namespace }}", new: "User\n    name: {{ user }}" }
    fails: []
