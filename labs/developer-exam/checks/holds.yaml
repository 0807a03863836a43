format: 1
about: A CEL test holds for one object. It is for the small rules that `objects` cannot state.
params:
  object: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  test: { about: CEL over the object `found`. }
  message: { about: What is wrong when it does not hold. }
evidence:
  found: { object: { kind: "{{ object }}", namespace: "{{ namespace }}" } }
checks:
  - id: test
    title: "{{ object }} is as the task asks"
    why: "({{ test }}) ? '' : message"
    look: kubectl -n {{ namespace }} get {{ object }} -o yaml
