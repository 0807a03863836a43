format: 1
id: rbac-basics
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
    checks:
      - title: Pods do not get the account's token unless they ask for it
        actual: account.automountServiceAccountToken
        is: false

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
          - when: reads.exists(e, e.impersonated != '' && e.impersonated != user)
            message: You asked as someone else. A ServiceAccount's user name has four parts.
          - when: reads.exists(e, e.impersonated == '')
            message: You asked as yourself; add --as.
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
        message: A roleRef cannot be changed, so delete the binding before you apply it again.
      - title: The binding is for the account alone
        actual: bound
        is: ["{{ user }}"]
        message: Those are the users that the binding's subjects stand for.
      - use: role-grants
        with: { manifest: role.yaml, resource: configmaps, verbs: [get, list] }
      - use: access
        with:
          user: "{{ user }}"
          can: [get configmaps, list configmaps]
          cannot:
            - watch configmaps
            - create configmaps
            - update configmaps
            - patch configmaps
            - delete configmaps
            - list configmaps -n default
            - list configmaps -A
            - get secrets/{{ secret }}
            - list secrets
            - list pods
            - create pods
            - create rolebindings.rbac.authorization.k8s.io

  - id: ask
    files: [can-i.txt]
    evidence:
      reviews: { history: { resource: selfsubjectaccessreviews, verbs: [create] } }
      answer: { file: { path: can-i.txt, as: key-value } }
      bindings: { history: { resource: rolebindings, name: config-reader, verbs: [write] } }
    let:
      # Only what was asked once the binding was there counts.
      asked: >-
        reviews.filter(e, e.ok && e.impersonated == user && has(e.request.spec.resourceAttributes)
            && e.request.spec.resourceAttributes.?resource.orValue('') == 'configmaps' && size(at(bindings, e)) > 0)
          .map(e, {
            'key': e.request.spec.resourceAttributes.verb
              + (e.request.spec.resourceAttributes.?namespace.orValue('') == '{{ namespace }}' ? '-here' : '-elsewhere'),
            'said': e.response.status.allowed ? 'yes' : 'no'})
    checks:
      - title: All three questions were put to the cluster as the account
        each: "['list-here', 'delete-here', 'list-elsewhere']"
        that: asked.exists(question, question.key == item)
        message: The history has no such `kubectl auth can-i` as {{ user }} from after you applied the binding.
        show: { missing: item }
        look: &ask kubectl auth can-i list configmaps --as={{ user }}
      - title: list-here is the cluster's answer
        actual: answer['list-here']
        equals: asked.filter(q, q.key == 'list-here').reverse()[0].said
        look: *ask
      - title: delete-here is the cluster's answer
        actual: answer['delete-here']
        equals: asked.filter(q, q.key == 'delete-here').reverse()[0].said
        look: kubectl auth can-i delete configmaps --as={{ user }}
      - title: list-elsewhere is the cluster's answer
        actual: answer['list-elsewhere']
        equals: asked.filter(q, q.key == 'list-elsewhere').reverse()[0].said
        look: kubectl auth can-i list configmaps -n default --as={{ user }}

  - id: narrow
    manifests:
      - { path: backup-role.yaml, objects: [Role/backup] }
    checks:
      - use: role-grants
        with: { manifest: backup-role.yaml, resource: secrets, verbs: [get], names: ["{{ secret }}"] }
      - use: access
        with:
          user: system:serviceaccount:{{ namespace }}:backup
          can: ["get secrets/{{ secret }}"]
          cannot:
            - get secrets/payroll
            - list secrets
            - watch secrets
            - create secrets
            - update secrets/{{ secret }}
            - delete secrets/{{ secret }}
            - get configmaps
            - create pods
            - create serviceaccounts --subresource=token
