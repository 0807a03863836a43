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
    manifests:
      - { path: account.yaml, objects: ["ServiceAccount/{{ app }}"] }
    evidence:
      account: { file: { path: account.yaml, as: applied } }
      now: { object: { apiVersion: v1, kind: ServiceAccount, name: "{{ app }}" } }
    checks:
      - title: Pods do not get the account's token unless they ask for it
        actual: account.automountServiceAccountToken
        is: false
      - title: The account in the cluster is still so
        that: now.?automountServiceAccountToken.orValue(true) == account.?automountServiceAccountToken.orValue(true)
        message: It has been changed since account.yaml was applied.
        look: kubectl replace -f account.yaml

  - id: forbidden
    files: [forbidden.txt]
    evidence:
      reads: { history: { resource: secrets, name: "{{ secret }}", verbs: [get] } }
      saved: { file: { path: forbidden.txt, as: text } }
    let:
      refusals: reads.filter(e, e.impersonated == user && e.code == 403)
    checks:
      - title: The Secret was asked for as the account, and refused
        that: size(refusals) > 0
        message: The history has no refused read of the Secret {{ secret }} as {{ user }}.
        mistakes:
          - when: reads.reverse()[0].impersonated == user
            message: The account was not refused, so some binding gives it that right. Take that away, and ask again.
          - when: reads.reverse()[0].impersonated != ''
            message: You last asked as someone else. A ServiceAccount's user name has four parts.
          - when: size(reads) > 0
            message: You last asked as yourself; add --as.
        look: &read kubectl get secret {{ secret }} --as={{ user }}
      - title: forbidden.txt holds the error that the server gave
        that: refusals.exists(e, squeeze(saved).contains(squeeze(e.error)))
        message: The server's error is not in this file, word for word.
        look: *read

  - id: grant
    manifests:
      - { path: role.yaml, objects: [Role/config-reader] }
      - { path: binding.yaml, objects: [RoleBinding/config-reader] }
    evidence:
      binding: { file: { path: binding.yaml, as: applied } }
    let:
      # A subject may be the ServiceAccount, whose namespace is the binding's by default, or its user name.
      bound: >-
        binding.?subjects.orValue([]).map(s, s.kind == 'ServiceAccount'
          ? ['system:serviceaccount', s.?namespace.orValue(binding.metadata.namespace), s.name].join(':')
          : s.kind == 'User' ? s.name : 'the group ' + s.name).distinct()
    checks:
      - title: The binding refers to the Role
        actual: binding.roleRef
        has: { kind: Role, name: config-reader }
        message: A roleRef cannot be changed, so a binding that is in the cluster has to be deleted before it is applied again.
      - title: The binding is for the account alone
        actual: bound
        is: ["{{ user }}"]
        message: Those are the users that the binding's subjects stand for.
      - use: role-grants
        with: { manifest: role.yaml, resource: configmaps, verbs: [get, list] }
      - use: access
        with: { user: "{{ user }}", can: [get configmaps, list configmaps] }
      - use: role-holders
        with: { role: config-reader, users: ["{{ user }}"] }

  - id: ask
    files: [can-i.txt]
    evidence:
      reviews: { history: { resource: selfsubjectaccessreviews, verbs: [create] } }
      answer: { file: { path: can-i.txt, as: key-value } }
    let:
      asked: >-
        reviews.filter(e, e.ok && e.impersonated == user
            && includes(e.request, {'spec': {'resourceAttributes': {'resource': 'configmaps', 'group': null, 'subresource': null} } }))
          .map(e, {
            'question': e.request.spec.resourceAttributes.?verb.orValue('') + ' in ' + e.request.spec.resourceAttributes[?'namespace'].orValue(''),
            'said': e.response.status.allowed ? 'yes' : 'no'})
    checks:
      - title: All three questions were put to the cluster as the account
        each: "['list in {{ namespace }}', 'delete in {{ namespace }}', 'list in default']"
        that: asked.exists(it, it.question == item)
        message: The history has no such `kubectl auth can-i` about configmaps as {{ user }}.
        show: { missing: item }
        look: &ask kubectl auth can-i list configmaps --as={{ user }}
      - title: They were asked while the account had the rights of step 3
        each: "['list in {{ namespace }}', 'delete in {{ namespace }}', 'list in default']"
        that: asked.exists(it, it.question == item && (it.said == 'yes') == (item == 'list in {{ namespace }}'))
        message: The account had other rights than step 3 gives it when you asked. Finish that step, and ask again.
        show: { ask again: item }
        look: *ask
      - title: list-here is the cluster's answer
        actual: answer['list-here']
        equals: asked.filter(it, it.question == 'list in {{ namespace }}' && it.said == 'yes')[0].said
        message: &unsaid That is not what the cluster answers for the account with the rights of step 3.
        look: *ask
      - title: delete-here is the cluster's answer
        actual: answer['delete-here']
        equals: asked.filter(it, it.question == 'delete in {{ namespace }}' && it.said == 'no')[0].said
        message: *unsaid
        look: kubectl auth can-i delete configmaps --as={{ user }}
      - title: list-elsewhere is the cluster's answer
        actual: answer['list-elsewhere']
        equals: asked.filter(it, it.question == 'list in default' && it.said == 'no')[0].said
        message: *unsaid
        look: kubectl auth can-i list configmaps -n default --as={{ user }}

  - id: narrow
    manifests:
      - { path: backup-role.yaml, objects: [Role/backup] }
    checks:
      - use: role-grants
        with: { manifest: backup-role.yaml, resource: secrets, verbs: [get], names: ["{{ secret }}"] }
      - use: access
        with: { user: &backup "system:serviceaccount:{{ namespace }}:backup", can: ["get secrets/{{ secret }}"] }
      - use: role-holders
        with: { role: backup, users: [*backup] }
