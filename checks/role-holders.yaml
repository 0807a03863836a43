format: 1
about: A Role is bound to these users now, and to nobody else.
params:
  role: { about: The Role's name. }
  users: { about: "The users, such as system:serviceaccount:NAMESPACE:NAME." }
evidence:
  bindings: { object: { apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding } }
let:
  # A ServiceAccount's namespace is the binding's by default.
  holders: >-
    bindings.filter(b, b.roleRef.kind == 'Role' && b.roleRef.name == role).map(b, b.?subjects.orValue([]).map(s, {
      'binding': b.metadata.name,
      'user': s.kind == 'ServiceAccount' ? ['system:serviceaccount', s[?'namespace'].orValue('{{ namespace }}'), s.name].join(':')
        : s.kind == 'User' ? s.name : 'the group ' + s.name})).flatten()
checks:
  - title: "The Role {{ role }} is bound to nobody else"
    that: "!holders.exists(holder, !(holder.user in users))"
    message: "The Role {{ role }} is given to someone whom the task does not name."
    show: { it is given to: "holders.filter(h, !(h.user in users)).map(h, h.user + ', by the RoleBinding ' + h.binding)" }
    look: &look kubectl -n {{ namespace }} get rolebindings -o wide
  - title: "The Role {{ role }} is bound to those who need it"
    each: users
    that: holders.exists(holder, holder.user == item)
    message: "No RoleBinding gives the Role {{ role }} to this user now."
    show: { user: item }
    look: *look
