format: 1
about: A kustomization builds on the folder ../base, and has these fields. It is read, and never built.
params:
  path: { about: The file. }
  has: { about: The fields. }
  title: { about: What is true when it has them. }
  target: { about: "The name that its `images` and `replicas` must refer to, if it needs them.", default: null }
files: ["{{ path }}"]
evidence:
  overlay: { file: { path: "{{ path }}", as: yaml } }
checks:
  - id: base
    title: "{{ path }} builds on the base"
    that: >-
      (overlay.?resources.orValue([]) + overlay.?bases.orValue([]))
        .exists(folder, folder.matches(r'^(\./)?\.\./(\.\./[^/]+/)?base/?$'))
    message: Its `resources` must name the folder ../base.
  - { id: fields, title: "{{ title }}", actual: overlay, has: "{{ has }}" }
  - id: target
    if: target != null
    title: The overlay's images and replicas refer to what the base has
    # Kustomize also takes an image's name with its tag, and a workload's name with its prefix.
    that: >-
      overlay.?images.orValue([]).exists(it, it.name.split(':')[0] == target)
        && overlay.?replicas.orValue([]).exists(it, it.name in [target, overlay.?namePrefix.orValue('') + target])
    message: An entry of `images` must name the base's image, and one of `replicas` its Deployment.
