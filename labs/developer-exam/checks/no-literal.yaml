format: 1
about: No variable of a workload's containers has a secret text written into its value.
params:
  workload: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  text: { about: The text. }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
checks:
  - id: variables
    title: No variable of {{ workload }} has the password as its plain value
    that: "!object.spec.template.spec.containers.exists(it, it.?env.orValue([]).exists(entry, entry.?value.orValue('').contains(text)))"
    message: A variable of {{ workload }} still has the password as its plain value.
    look: kubectl -n {{ namespace }} get {{ workload }} -o yaml
