format: 1
about: A user can do these things and no others, as the API server's authorizer answers now.
params:
  user: { about: "The user, such as system:serviceaccount:NAMESPACE:NAME." }
  can: { about: "What must be allowed, in the words of `kubectl auth can-i`." }
  cannot: { about: "What must be refused. Without it, every right that is not under `can` is ruled out.", default: null }
  look_in: { about: "The namespace in which the learner is told to list the user's rights. By default the lab's.", default: null }
evidence:
  # In this order, so that a grant that has only just arrived is not missed by the second.
  needed: { access: { as: "{{ user }}", to: "{{ can }}" } }
  forbidden: { access: { as: "{{ user }}", to: "{{ cannot }}" } }
  others: { rights: { as: "{{ user }}", besides: "{{ can }}" } }
checks:
  - title: "{{ user }} can do all that it needs"
    if: size(can) > 0
    that: needed.all(request, needed[request])
    wait: 10
    message: The API server refuses something that the task asks you to allow.
    show: { it cannot: "can.filter(request, !needed[request])" }
    look: &look kubectl -n {% if look_in %}{{ look_in }}{% else %}{{ namespace }}{% endif %} auth can-i --list --as={{ user }}
  - title: "{{ user }} cannot do what the task rules out"
    if: cannot != null && size(cannot) > 0
    that: forbidden.all(request, !forbidden[request])
    wait: 10
    message: &more The API server allows more than the task asks for. Rights add up over all bindings.
    show: { it can: "cannot.filter(request, forbidden[request])" }
    look: *look
  - title: "{{ user }} can do no more"
    if: cannot == null
    that: size(others) == 0
    message: *more
    show: { it can: "others.map(right, right.request + ', by the ' + right.binding)" }
    look: *look
