format: 1
about: A field manager owns a field of an object now, by its managedFields.
params:
  api_version: { about: The object's apiVersion., default: apps/v1 }
  kind: { about: Its kind., default: Deployment }
  name: { about: Its name. }
  field: { about: The field., default: spec.replicas }
  manager: { about: The manager that must own it. }
  alone: { about: Whether no other manager may own it too., default: false }
evidence:
  object: { object: { apiVersion: "{{ api_version }}", kind: "{{ kind }}", name: "{{ name }}" } }
let:
  found: owners(object, field)
checks:
  - title: "{{ manager }} {% if alone %}alone {% endif %}owns {{ field }} of {{ name }}"
    that: manager in found && (!alone || found.size() == 1)
    wait: 20
    message: A manager owns a field from when it changes or applies it until another changes it.
    show:
      owners: found
    look: kubectl -n {{ namespace }} get {{ kind | lower }} {{ name }} --show-managed-fields -o yaml
