format: 1
about: A key=value file records how far a Deployment's replicas fell with a release, and perhaps which field manager did it.
params:
  name: { about: The Deployment's name. }
  image: { about: The release's image. }
  file: { about: The learner's file. }
  key: { about: The key for the number that they fell to., default: LOWEST }
  manager_key: { about: "The key for the manager, if the file holds that too.", default: null }
  to: { about: "What the step's own manifest takes them to, so that a try with another does not count.", default: null }
files: ["{{ file }}"]
evidence:
  answer: { file: { path: "{{ file }}", as: key-value } }
  writes:
    timeline:
      resource: deployments.apps
      name: "{{ name }}"
      fields: { count: spec.replicas, image: "spec.template.spec.containers[0].image" }
let:
  falls: >-
    writes.filter(w, w.by == 'argocd' && w.manager != 'argocd' && w.was.count != null && w.now.count != null && w.now.count < w.was.count
      && (w.now.image + '.').startsWith(image + '.') && (to == null || w.now.count == to))
checks:
  - title: "{{ key }} is what the replicas of {{ name }} fell to"
    actual: answer['{{ key }}']
    oneOf: falls.map(w, w.now.count)
    message: That is not what a sync of this step's manifest took {{ name }} down to.
    look: &look labrun timeline deployment/{{ name }}
  - title: "{{ manager_key }} is the field manager that wrote it"
    if: manager_key != null
    actual: answer['{{ manager_key }}']
    oneOf: falls.map(w, w.manager)
    message: That is not in the MANAGER column of the row where a sync of {{ image }} took the replicas down.
    look: *look
