format: 1
id: rbac-basics
version: 2
namespace: rbac-basics
workloads: false

variables:
  app: { name: web }
  secret: { name: key }
  user: { cel: "'system:serviceaccount:rbac-basics:' + app" }

steps:
  - id: account
    manifests: { account.yaml: "ServiceAccount/{{ app }}" }
    checks:
      - { manifest: account.yaml, has: &no-token { automountServiceAccountToken: false } }
      - objects: { "ServiceAccount/{{ app }}": *no-token }
        look: kubectl replace -f account.yaml

  - id: forbidden
    files: [forbidden.txt]
    evidence:
      reads: { history: { resource: secrets, name: "{{ secret }}", verbs: [get] } }
      saved: { file: { path: forbidden.txt, as: text } }
    let: { refusals: "reads.filter(e, e.impersonated == user && e.code == 403)" }
    checks:
      - title: The account was refused the Secret
        that: size(refusals) > 0
        message: The history has no refused read of the Secret as {{ user }}.
        mistakes:
          - when: reads.reverse()[0].impersonated == user
            message: Some binding gives the account that right. Take it away, and ask again.
          - when: reads.reverse()[0].impersonated != ''
            message: You last asked as someone else. A ServiceAccount's user name has four parts.
          - when: size(reads) > 0
            message: You last asked as yourself; add --as.
        look: &read kubectl get secret {{ secret }} --as={{ user }}
      - title: forbidden.txt holds the server's error
        that: refusals.exists(e, squeeze(saved).contains(squeeze(e.error)))
        message: The server's error is not in this file, word for word.
        look: *read

  - id: grant
    manifests: { role.yaml: Role/config-reader, binding.yaml: RoleBinding/config-reader }
    checks:
      - manifest: binding.yaml
        as: binding
        has: { roleRef: { kind: Role, name: config-reader } }
        message: A roleRef cannot be changed, so a binding that is in the cluster has to be deleted before it is applied again.
      - title: The binding is for the account alone
        actual: >-
          binding.?subjects.orValue([]).map(s, s.kind == 'ServiceAccount'
            ? ['system:serviceaccount', s.?namespace.orValue('{{ namespace }}'), s.name].join(':')
            : s.kind == 'User' ? s.name : 'the group ' + s.name).distinct()
        is: ["{{ user }}"]
        message: Those are the users that the binding's subjects stand for.
      - manifest: role.yaml
        as: role
        has:
          rules: { only: [{ apiGroups: &core { only: [""] }, resources: { only: [configmaps] }, resourceNames: null }] }
      - title: role.yaml grants the task's verbs alone
        actual: role.rules.map(rule, rule.verbs).flatten().distinct()
        is: [get, list]
      - { use: access, with: { user: "{{ user }}", can: [get configmaps, list configmaps] } }
      - { use: role-holders, with: { role: config-reader, users: ["{{ user }}"] } }

  - id: ask
    evidence: { reviews: { history: { create: selfsubjectaccessreviews } } }
    let:
      asked: >-
        reviews.filter(e, e.impersonated == user
          && includes(e.request.spec, {'resourceAttributes': {'resource': 'configmaps', 'group': null, 'subresource': null} }))
        .map(e, [['verb', 'namespace'].map(key, e.request.spec.resourceAttributes[?key].orValue('')).join(' in '),
          e.response.status.allowed ? 'yes' : 'no'])
    checks:
      - title: Each question was put as the account
        each: "['list in {{ namespace }}', 'delete in {{ namespace }}', 'list in default']"
        that: "[item, item == 'list in {{ namespace }}' ? 'yes' : 'no'] in asked"
        message: The history lacks this `kubectl auth can-i` about configmaps as {{ user }}.
        mistakes:
          - when: asked.exists(it, it[0] == item)
            message: When you asked, it had other rights than step 3 gives. Finish that step, and ask again.
        show: { question: item }
        look: &ask kubectl auth can-i --list --as={{ user }}
    answers:
      can-i.txt:
        list-here: { text: "asked.filter(it, it == ['list in {{ namespace }}', 'yes'])[0][1]", look: *ask }
        delete-here: { text: "asked.filter(it, it == ['delete in {{ namespace }}', 'no'])[0][1]", look: *ask }
        list-elsewhere: { text: "asked.filter(it, it == ['list in default', 'no'])[0][1]", look: *ask }

  - id: narrow
    manifests: { backup-role.yaml: Role/backup }
    checks:
      - manifest: backup-role.yaml
        has:
          rules:
            only: [{ apiGroups: *core, resources: { only: [secrets] }, resourceNames: { only: ["{{ secret }}"] }, verbs: { only: [get] } }]
      - use: access
        with: { user: &backup "system:serviceaccount:{{ namespace }}:backup", can: ["get secrets/{{ secret }}"] }
      - { use: role-holders, with: { role: backup, users: [*backup] } }
