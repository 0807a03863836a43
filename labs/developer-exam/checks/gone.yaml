format: 1
about: An object is not there. Unlike `absent`, this never waits, which an untouched task would do in vain.
params:
  kind: { about: Such as Deployment. }
  name: { about: Its name. }
  namespace: { about: Where it was. }
evidence:
  found: { object: { kind: "{{ kind }}", namespace: "{{ namespace }}" } }
checks:
  - id: absent
    title: The {{ kind }} {{ name }} is gone
    that: "!found.exists(it, it.metadata.name == name && !has(it.metadata.deletionTimestamp))"
    message: The {{ kind }} {{ name }} is still there, and the task asks you to delete it.
    look: kubectl -n {{ namespace }} get {{ kind | lower }}
