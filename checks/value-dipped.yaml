format: 1
about: A field of a Deployment fell during a release, at least once.
params:
  name: { about: The Deployment's name. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  field: { about: A field that holds a number or a quantity., default: spec.replicas }
  from: { about: "The value fell from at least this, to below it." }
  by: { about: "Who made it fall, as the history names them.", default: argocd }
  advice: { about: What to try if it did not., default: "" }
evidence:
  writes:
    timeline:
      resource: deployments.apps
      name: "{{ name }}"
      fields: { value: "{{ field }}", image: "spec.template.spec.containers[0].image" }
let:
  falls: >-
    writes.filter(w, w.by == by && w.now.image != null && (w.now.image + '.').startsWith(image + '.')
      && w.was.value != null && w.now.value != null
      && quantity(w.was.value) >= quantity(from) && quantity(w.now.value) < quantity(from))
checks:
  - title: "{{ field }} of {{ name }} dipped with {{ image }}"
    that: falls.size() > 0
    message: >-
      The history shows no write by {{ by }} that took it from {{ from }} or more to less while the image was {{ image }}.
      {{ advice }}
    look: labrun timeline deployment/{{ name }}{% if field != 'spec.replicas' %} '{{ field }}'{% endif %}
