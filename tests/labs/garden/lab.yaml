format: 1
id: garden
namespace: default
variables:
  weed: { name: weed }
steps:
  - id: weed
    setup: weed.yaml
    objects: { "ConfigMap/{{ weed }}": absent }
  - id: plant
    checks:
      - happened: { write: configmaps/bed, has: { data: { crop: beans } } }
        as: planted
    answers: { bed.txt: { VERSION: { number: planted.metadata.resourceVersion } } }
  - id: water
    setup: dry.sh
    objects: { ConfigMap/bed: { data: { soil: wet } } }
