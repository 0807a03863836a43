format: 1
about: A manifest holds the Application for the lab's repository, and its settings were in force when a release last arrived.
params:
  name: { about: "The Application's name, and its Deployment's." }
  manifest: { about: The learner's file. }
  image: { about: "The release's image. Without one, only the file is checked.", default: null }
  self_heal: { about: Whether it must heal drift by itself., default: false }
evidence:
  application: { file: { path: "{{ manifest }}", as: yaml } }
  writes:
    timeline: { resource: deployments.apps, name: "{{ name }}", fields: { image: "spec.template.spec.containers[0].image" } }
  versions:
    timeline: { resource: applications.argoproj.io, name: "{{ name }}", namespace: argocd, fields: { spec: spec } }
let:
  arrivals: >-
    writes.filter(w, w.by == 'argocd' && w.was.image != null && w.was.image != w.now.image
      && w.now.image != null && (w.now.image + '.').startsWith(image + '.'))
  then: versions.filter(v, v.n < arrivals[arrivals.size() - 1].n).reverse()[0].now.spec
  in_force: >-
    [then.?syncPolicy.?syncOptions.orValue([]), then.?ignoreDifferences.orValue([]),
      then.?syncPolicy.?automated.?selfHeal.orValue(false)]
  written: >-
    [application.spec.?syncPolicy.?syncOptions.orValue([]), application.spec.?ignoreDifferences.orValue([]),
      application.spec.?syncPolicy.?automated.?selfHeal.orValue(false)]
checks:
  - title: "{{ manifest }} syncs the lab's repository to {{ namespace }}"
    actual: application.spec
    has: { source: { repoURL: "file:///lab.git" }, destination: { namespace: "{{ namespace }}" } }
  - title: "{{ manifest }} reads the top of the main branch"
    that: >-
      application.spec.source.path in ['.', './']
      && application.spec.source.?targetRevision.orValue('') in ['', 'HEAD', 'main', 'refs/heads/main']
    message: Leave spec.source as it was, with the path . and the revision main.
  - title: "{{ manifest }} turns self-healing on"
    if: self_heal
    that: application.spec.syncPolicy.automated.selfHeal == true && application.spec.syncPolicy.automated.?enabled.orValue(true)
    message: Set selfHeal to true under spec.syncPolicy.automated.
  - title: "{{ image }} was synced with the settings in {{ manifest }}"
    if: image != null
    that: arrivals.size() > 0 && [0, 1, 2].all(i, alike(written[i], in_force[i]))
    message: Apply the Application first, and then ship the release.
    mistakes:
      - when: arrivals.size() > 0
        message: It had other settings when {{ image }} arrived, so ship again with a tag such as {{ image }}.1.
    look: labrun timeline -n argocd application/{{ name }} spec.syncPolicy spec.ignoreDifferences
