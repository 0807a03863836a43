format: 1
about: A ServiceAccount can do these things and no others. It is `access`, with a `look` in the account's own namespace.
params:
  account: { about: Its name. }
  namespace: { about: Where it is. }
  can: { about: "What must be allowed, in the words of `kubectl auth can-i`." }
evidence:
  # In this order, so that a grant that has only just arrived is not missed by the second.
  needed: { access: { as: &user "system:serviceaccount:{{ namespace }}:{{ account }}", to: "{{ can }}" } }
  others: { rights: { as: *user, besides: "{{ can }}" } }
checks:
  - id: needed
    title: "{{ account }} can do all that it needs"
    if: size(can) > 0
    that: needed.all(request, needed[request])
    wait: 10
    message: The API server refuses {{ account }} something that the task asks you to allow.
    show: { it cannot: "can.filter(request, !needed[request])" }
    look: &look kubectl -n {{ namespace }} auth can-i --list --as=system:serviceaccount:{{ namespace }}:{{ account }}
  - id: no-more
    title: "{{ account }} can do no more"
    that: size(others) == 0
    message: The API server allows {{ account }} more than the task asks for. Rights add up over all bindings.
    show: { it can: "others.map(right, right.request + ', by the ' + right.binding)" }
    look: *look
