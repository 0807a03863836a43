format: 1
about: A manifest holds a Deployment with a release's image, and Argo CD has put that image into the cluster.
params:
  name: { about: The Deployment's name. }
  manifest: { about: The learner's file. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  replicas: { about: "What spec.replicas must be in the file: a number, null, or absent for no such key." }
  keeps: { about: "Other fields that the manifest must have, as for `has`.", default: { apiVersion: apps/v1 } }
evidence:
  deployment: { file: { path: "{{ manifest }}", as: yaml, object: "Deployment/{{ name }}" } }
  writes:
    timeline: { resource: deployments.apps, name: "{{ name }}", fields: { image: "spec.template.spec.containers[0].image" } }
let:
  tag: deployment.spec.template.spec.containers[0].image
  arrivals: writes.filter(w, w.now.image == tag)
checks:
  - title: "{{ manifest }} has the image {{ image }}"
    that: (tag + '.').startsWith(image + '.')
    message: This step's release is {{ image }}. To ship it again, use {{ image }}.1, {{ image }}.2 and so on.
  - title: "{{ manifest }} asks for {{ replicas }} replicas"
    if: type(replicas) == int
    actual: deployment.spec.replicas
    is: "{{ replicas }}"
  - title: "{{ manifest }} has no replicas"
    if: replicas == 'absent'
    that: "!('replicas' in deployment.spec)"
    message: Delete the whole line.
  - title: "{{ manifest }} sets replicas to null"
    if: replicas == null
    that: deployment.spec.replicas == null
    message: "Keep the key, and write it as `replicas: null`."
  - title: "{{ manifest }} keeps the rest of the Deployment"
    actual: deployment
    has: "{{ keeps }}"
  - title: Argo CD has shipped the image in {{ manifest }}
    that: arrivals.exists(w, w.by == 'argocd' && w.was.image != null)
    message: Argo CD has not updated {{ name }} to that image. Copy the file into $REPO, commit, push and sync.
    mistakes:
      - when: arrivals.exists(w, w.by == 'argocd')
        message: It deleted the Deployment and made a new one, which is the worst dip of all. Do not replace or force.
      - when: arrivals.exists(w, w.by == 'learner')
        message: You put it there yourself, so ship the next tag through Git.
    look: argocd app list
