format: 1
about: A key=value file records how far a Deployment's replicas fell with a release, and perhaps which field manager did it.
params:
  name: { about: The Deployment's name. }
  image: { about: The release's image. }
  file: { about: The learner's file. }
  key: { about: The key for the number that they fell to., default: LOWEST }
  manager_key: { about: "The key for the manager, if the file holds that too.", default: null }
evidence:
  answer: { file: { path: "{{ file }}", as: key-value } }
  writes:
    timeline:
      resource: deployments.apps
      name: "{{ name }}"
      fields: { count: spec.replicas, image: "spec.template.spec.containers[0].image" }
let:
  falls: >-
    writes.filter(w, w.by == 'argocd' && w.was.count != null && w.now.count != null && w.now.count < w.was.count
      && (w.now.image + '.').startsWith(image + '.'))
checks:
  - title: "{{ key }} is what the replicas of {{ name }} fell to"
    actual: answer['{{ key }}']
    oneOf: falls.map(w, w.now.count)
    message: The history shows no sync of {{ image }} that took {{ name }} down to that.
    look: &look labrun timeline deployment/{{ name }}
  - title: "{{ manager_key }} is the field manager that wrote it"
    if: manager_key != null
    actual: answer['{{ manager_key }}']
    oneOf: falls.map(w, w.manager)
    message: That is not in the MANAGER column of the row where the replicas fell.
    look: *look
