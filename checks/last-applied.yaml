format: 1
about: What an object's last-applied-configuration annotation holds for one key of its spec now.
params:
  api_version: { about: The object's apiVersion., default: apps/v1 }
  kind: { about: Its kind., default: Deployment }
  name: { about: Its name. }
  key: { about: The key under spec., default: replicas }
  value: { about: "The value, or absent for no such key. A null counts as a value, since an apply acts on it." }
evidence:
  object: { object: { apiVersion: "{{ api_version }}", kind: "{{ kind }}", name: "{{ name }}" } }
let:
  noted: lastApplied(object).?spec.orValue({})
checks:
  - title: The last applied configuration of {{ name }} has no {{ key }}
    if: value == 'absent'
    that: "!(key in noted)"
    message: It still has spec.{{ key }}, so the next client-side apply of a manifest without it will delete the field.
    look: &look kubectl -n {{ namespace }} apply view-last-applied {{ kind | lower }}/{{ name }}
  - title: The last applied configuration of {{ name }} has the expected {{ key }}
    if: value != 'absent'
    that: key in noted && alike(noted[key], value)
    message: The annotation holds what the last client-side apply sent, and that was something else.
    show:
      noted: noted[key]
    look: *look
