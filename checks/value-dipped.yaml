format: 1
about: A field of a Deployment fell during a release, at least once.
params:
  name: { about: The Deployment's name. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  field: { about: A field that holds a number or a quantity., default: spec.replicas }
  from: { about: "The value fell from at least this, to below it." }
  to: { about: "The value that it fell to, if that matters.", default: null }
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
    that: falls.exists(w, to == null || alike(w.now.value, to))
    message: The history does not show the fall that this step is about.
    mistakes:
      - when: "!writes.exists(w, w.now.image != null && (w.now.image + '.').startsWith(image + '.'))"
        message: That release has not reached the cluster.
      - when: falls.size() > 0
        message: It fell to another value, so Git did not hold this step's manifest. Push the file as it is now, and sync.
      - when: "true"
        message: >-
          A write by {{ by }} must take it from {{ from }} or more to less while the image is {{ image }}. {{ advice }}
    look: labrun timeline deployment/{{ name }}{% if field != 'spec.replicas' %} '{{ field }}'{% endif %}
