format: 1
about: "`kubectl rollout history` now shows this cause for a Deployment's revision with this image."
params:
  deployment: { about: The Deployment's name. }
  namespace: { about: Where it is. }
  image: { about: The image. }
  cause: { about: The cause. }
evidence:
  object: { object: { kind: "Deployment/{{ deployment }}", namespace: "{{ namespace }}" } }
  sets: { object: { kind: ReplicaSet, namespace: "{{ namespace }}" } }
let:
  key: "'kubernetes.io/change-cause'"
  # kubectl shows the template's annotation if the ReplicaSet has none.
  causes: >-
    sets.filter(set, set.metadata.?ownerReferences.orValue([]).exists(owner, owner.uid == object.metadata.uid)
        && set.spec.template.spec.containers.exists(it, it.image == image || it.image.endsWith('/' + image)))
      .map(set, set.metadata.?annotations[?key].orValue(set.spec.template.metadata.?annotations[?key].orValue('')).trim())
checks:
  - id: revision
    title: The revision with {{ image }} has the right change cause
    why: >-
      cause in causes ? ''
        : size(causes) == 0 ? 'Deployment/' + deployment + ' has no revision with the image ' + image + '.'
        : 'The revision with ' + image + ' has ' + (causes[0] == '' ? 'no cause' : 'the cause "' + causes[0] + '"') + ', and the task asks for "' + cause + '".'
    wait: 10
    obstacles:
      - when: object.?status.?observedGeneration.orValue(0) >= object.metadata.generation
        message: A revision takes its cause from the annotation kubernetes.io/change-cause while it is the Deployment's newest.
    look: kubectl -n {{ namespace }} rollout history deployment/{{ deployment }}
