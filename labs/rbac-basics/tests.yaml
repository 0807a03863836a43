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
  binding-widened-in-the-file:
    replace:
      - file: backup-role.yaml
        old: "verbs: [get]"
        new: |
          verbs: [get]
          ---
          apiVersion: rbac.authorization.k8s.io/v1
          kind: RoleBinding
          metadata: { name: backup }
          roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: backup }
          subjects: [{ kind: ServiceAccount, name: backup }, { kind: ServiceAccount, name: default }]
    fails: [narrow]
    says: someone whom the task does not name
  an-odd-right-for-everyone:
    solve:
      grant: |
        kubectl apply -f role.yaml -f binding.yaml
        kubectl patch clusterrole system:basic-user --type=json \
          -p '[{"op": "add", "path": "/rules/-", "value": {"apiGroups": [""], "resources": ["limitranges"], "verbs": ["patch"]} }]'
    fails: [grant]
    says: allows more than the task asks for
  with-its-own-token-and-asked-too-early:
    solve:
      forbidden: |
        kubectl --token "$(kubectl create token "$LAB_APP")" get secret "$LAB_SECRET" 2>forbidden.txt || true
        kubectl auth can-i list configmaps --as="$LAB_USER" || true
      ask: |
        ask() { kubectl --token "$(kubectl create token "$LAB_APP")" auth can-i "$@" || true; }
        printf 'list-here=%s\ndelete-here=%s\nlist-elsewhere=%s\n' "$(ask list cm)" "$(ask delete cm)" "$(ask list cm -n default)" >can-i.txt
    fails: []
  answers-as-typed:
    write: { can-i.txt: "List-Here＝Yes  # the Role allows it\ndelete-here = “no”\nlist_elsewhere=NO\n" }
    fails: []
free:
  # A ServiceAccount without one is in the binding's namespace.
  binding.yaml: ["subjects[0].namespace deleted"]
