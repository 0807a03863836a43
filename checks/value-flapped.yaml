format: 1
about: A field of a Deployment fell, came back and fell again, with no new release to cause it.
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
  repeats: >-
    writes.filter(w, w.by == by && w.was.image == w.now.image
      && w.now.image != null && (w.now.image + '.').startsWith(image + '.')
      && w.was.value != null && w.now.value != null && (to == null || alike(w.now.value, to))
      && quantity(w.was.value) >= quantity(from) && quantity(w.now.value) < quantity(from))
  # Once it is down, a wait helps only if it was not the learner who had put it up.
  under_way: >-
    writes.size() > 0 && [writes[writes.size() - 1].now].all(now,
      now.image != null && (now.image + '.').startsWith(image + '.') && now.value != null
      && (quantity(now.value) >= quantity(from)
        || writes.exists(w, !(w.by in ['learner', by]) && w.now.value != null && quantity(w.now.value) >= quantity(from))))
checks:
  - title: "{{ field }} of {{ name }} has had time to flap with {{ image }}"
    that: repeats.size() >= 2 || !under_way
    wait: 15
    message: Another 15 s were not enough.
  - title: "{{ field }} of {{ name }} flapped with {{ image }}"
    that: repeats.size() >= 2
    message: >-
      While the image is {{ image }}, {{ by }} must take it down from {{ from }}{% if to %} to {{ to }}{% endif %} twice, not counting the release itself.
    mistakes:
      - when: "!writes.exists(w, w.now.image != null && (w.now.image + '.').startsWith(image + '.'))"
        message: That release has not reached the cluster.
      - when: advice != ''
        message: "{{ advice }}"
    show:
      times so far: repeats.size()
    look: labrun timeline deployment/{{ name }}{% if field != 'spec.replicas' %} '{{ field }}'{% endif %}
