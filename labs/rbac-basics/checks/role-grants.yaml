format: 1
about: A manifest's Role is applied, and its rules grant these verbs on one resource of the core group and nothing else.
params:
  manifest: { about: The manifest that holds the Role. }
  resource: { about: The resource. }
  verbs: { about: The verbs. They may be spread over several rules. }
  names: { about: The objects that each rule is limited to., default: [] }
evidence:
  role: { file: { path: "{{ manifest }}", as: applied, object: Role } }
let:
  rules: "role.?rules.orValue(null) == null ? [] : role.rules"
checks:
  - title: "{{ manifest }} speaks only of {{ resource }}"
    each: rules
    actual: "{'apiGroups': item.apiGroups.distinct(), 'resources': item.resources.distinct(), 'resourceNames': item.?resourceNames.orValue([]).distinct()}"
    is: { apiGroups: [""], resources: ["{{ resource }}"], resourceNames: "{{ names }}" }
    message: "Every rule of {{ manifest }} must be about exactly that."
  - title: "{{ manifest }} grants the verbs that the task names, and no other"
    actual: rules.map(rule, rule.verbs).flatten().distinct()
    is: "{{ verbs }}"
    message: "Those are the verbs of {{ manifest }}."
