format: 1
about: A file holds a Scale that this cluster really served to the learner, saved at the moment when it had these values.
params:
  file: { about: The learner's file. }
  resource: { about: "The scaled object's resource, such as deployments.apps." }
  name: { about: The scaled object's name. }
  moment: { about: "The fields that mark the right moment, such as {spec: {replicas: 2}}." }
  when: { about: A sentence that says when to save it., default: "" }
evidence:
  saved: { file: { path: "{{ file }}", as: yaml } }
  requests: { history: { resource: "{{ resource }}", name: "{{ name }}", subresource: scale } }
checks:
  - title: "{{ file }} holds a Scale"
    that: saved.kind == 'Scale'
    message: "This is not a Scale. Save what the scale subresource answers, as YAML or JSON."
    mistakes:
      - when: saved.metadata.name == name
        message: It is the object itself; add --subresource=scale.
    look: &look kubectl -n {{ namespace }} get {{ resource }} {{ name }} --subresource=scale -o yaml
  - title: "{{ file }} was saved at the right moment"
    actual: saved
    has: "{{ moment }}"
    message: "{{ when }}"
    look: *look
  - title: "{{ file }} is what this cluster served"
    that: requests.exists(e, e.ok && same(saved, e.response))
    message: This cluster never sent you that Scale. Save kubectl's output as it is, without typing or changing any of it.
    look: *look
