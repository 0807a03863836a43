format: 1
about: A workload is Ready, and has one container, with this image. So no second container can stand in for it.
params:
  workload: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  image: { about: The image. }
  replicas: { about: "How many Pods it must have. By default one or more.", default: null }
  at_least: { about: How many Pods are enough., default: null }
  wait: { about: Seconds to wait for them., default: 20 }
checks:
  - title: "{{ workload }} has one container, with the image {{ image }}"
    objects:
      "{{ workload }}":
        metadata: { namespace: "{{ namespace }}" }
        spec: { template: { spec: { containers: { only: [{ image: "{{ image }}" }] } } } }
  - use: ready
    with: { workload: "{{ workload }}", namespace: "{{ namespace }}", replicas: "{{ replicas }}", at_least: "{{ at_least }}", wait: "{{ wait }}" }
