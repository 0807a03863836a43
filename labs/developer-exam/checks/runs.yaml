format: 1
about: A workload is Ready, and has one container, with this image.
params:
  workload: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  image: { about: "The image. By default any will do.", default: null }
  init_containers: { about: How many of those it may have., default: 0 }
  replicas: { about: "How many Pods it must have. By default one or more.", default: null }
  at_least: { about: How many Pods are enough., default: null }
  wait: { about: Seconds to wait for them., default: 20 }
checks:
  - use: one-container
    with: { workload: "{{ workload }}", namespace: "{{ namespace }}", image: "{{ image }}", init_containers: "{{ init_containers }}" }
  - use: ready
    with: { workload: "{{ workload }}", namespace: "{{ namespace }}", replicas: "{{ replicas }}", at_least: "{{ at_least }}", wait: "{{ wait }}" }
