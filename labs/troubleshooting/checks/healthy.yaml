format: 1
about: A Deployment is Ready, and not because it lost its image or its readiness probe.
params:
  app: { about: The Deployment's name. }
  image: { about: The image that it must run. }
checks:
  - { use: ready, with: { workload: "Deployment/{{ app }}" } }
  - objects: { "Deployment/{{ app }}": { spec: { template: { spec: { containers: [{ image: "{{ image }}" }] } } } } }
    title: "{{ app }} runs {{ image }}"
  - { use: probe, with: { workload: "Deployment/{{ app }}", kind: readiness, port: 8080 } }
