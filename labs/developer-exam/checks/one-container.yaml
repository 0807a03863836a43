format: 1
about: A workload has one container, with this image. So no second container can stand in for it.
params:
  workload: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  image: { about: "The image. By default any will do.", default: null }
  init_containers: { about: How many of those it may have., default: 0 }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
let:
  pod: object.spec.template.spec
checks:
  - id: count
    title: "{{ workload }} has one container"
    that: size(pod.containers) == 1 && size(pod.?initContainers.orValue([])) <= init_containers
    message: "{{ workload }} has a container or an init container that the task does not ask for."
    look: kubectl -n {{ namespace }} describe {{ workload }}
  - if: image != null
    title: "{{ workload }} has the right image"
    objects:
      "{{ workload }}":
        metadata: { namespace: "{{ namespace }}" }
        spec: { template: { spec: { containers: [{ image: "{{ image }}" }] } } }
