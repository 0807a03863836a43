format: 1
about: A Deployment is Ready, and not because it lost its image or its readiness probe.
params:
  app: { about: The Deployment's name. }
  image: { about: The image that it must run. }
checks:
  - { use: ready, with: { workload: "Deployment/{{ app }}" } }
  - { use: probe, with: { workload: "Deployment/{{ app }}", kind: readiness, port: 8080 } }
  - title: "{{ app }} runs {{ image }} and no other image"
    objects:
      "Deployment/{{ app }}":
        spec: { template: { spec: { containers: { only: [{ image: "{{ image }}", readinessProbe: {} }] } } } }
