format: 1
about: A manifest holds the Application for the lab's repository, with or without some settings, and perhaps these were in force when a release last arrived.
params:
  name: { about: "The Application's name, and its Deployment's." }
  manifest: { about: The learner's file. }
  image: { about: "The release's image. Without one, only the file is checked.", default: null }
  self_heal: { about: Whether it must heal drift by itself., default: false }
  manual: { about: Whether it must not sync by itself., default: false }
  ignores: { about: Whether it may have rules under ignoreDifferences., default: true }
  options: { about: "The sync options that it must have, as in ServerSideApply=true.", default: [] }
  without: { about: The sync options that it must not have., default: [] }
manifests: [{ path: "{{ manifest }}", objects: ["Application/{{ name }}"], namespace: argocd, apply: replay }]
evidence:
  application: { file: { path: "{{ manifest }}", as: yaml } }
let:
  # `argocd app set --self-heal` alone writes `automated` with `enabled: false`.
  automated: >-
    includes(application.spec, {'syncPolicy': {'automated': {}}})
    && !includes(application.spec, {'syncPolicy': {'automated': {'enabled': false}}})
  listed: "[application.spec.?syncPolicy.?syncOptions.orValue([])].flatten()"
checks:
  - title: "{{ manifest }} syncs the lab's repository to {{ namespace }}"
    actual: application.spec
    has: { project: default, source: { repoURL: "file:///lab.git" }, destination: { namespace: "{{ namespace }}" } }
  - title: "{{ manifest }} names the lab's cluster"
    that: >-
      includes(application.spec.destination, {'server': 'https://kubernetes.default.svc'})
      != includes(application.spec.destination, {'name': 'in-cluster'})
    message: "spec.destination needs either `server: https://kubernetes.default.svc` or `name: in-cluster`."
  - title: "{{ manifest }} reads the top of the main branch"
    that: >-
      application.spec.source.path in ['.', './']
      && application.spec.source.?targetRevision.orValue('') in [null, '', 'HEAD', 'main', 'refs/heads/main']
    message: >-
      spec.source needs the path . and the targetRevision main.
      A release here is a commit on main with a new image, and needs no Git tag or other branch.
  - title: "{{ manifest }} turns self-healing on"
    if: self_heal
    that: application.spec.syncPolicy.automated.selfHeal == true && automated
    message: "spec.syncPolicy.automated needs `selfHeal: true`, and must not have `enabled: false`."
  - title: "{{ manifest }} does not sync by itself"
    if: manual
    that: "!automated"
    message: Remove spec.syncPolicy.automated.
  - title: "{{ manifest }} ignores nothing"
    if: "!ignores"
    that: application.spec.?ignoreDifferences.orValue([]) in [null, []]
    message: Remove spec.ignoreDifferences. This step is about what happens without it.
  - title: "{{ manifest }} has {{ options | join(sep=' and ') }}"
    if: options.size() > 0
    that: options.all(option, option in listed)
    message: spec.syncPolicy.syncOptions must list {{ options | join(sep=' and ') }}, spelt just so.
  - title: "{{ manifest }} does without {{ without | join(sep=' and ') }}"
    if: without.size() > 0
    that: "!without.exists(option, option in listed)"
    message: In this step, spec.syncPolicy.syncOptions must not list {{ without | join(sep=' or ') }}.
  - use: argocd-sync
    if: image != null
    with: { name: "{{ name }}", manifest: "{{ manifest }}", image: "{{ image }}", effect: arrived }
