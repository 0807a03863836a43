format: 1
about: A manifest holds a Deployment with a release's image, and Argo CD has put that image into the cluster.
params:
  name: { about: The Deployment's name. }
  manifest: { about: The learner's file. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  replicas: { about: "What spec.replicas must be in the file: a number, null, or absent for no such key." }
  keeps: { about: "Other fields that the manifest must have, as for `has`.", default: { apiVersion: apps/v1 } }
manifests: [{ path: "{{ manifest }}", objects: ["Deployment/{{ name }}"], apply: never }]
evidence:
  deployment: { file: { path: "{{ manifest }}", as: yaml, object: "Deployment/{{ name }}" } }
  writes:
    timeline: { resource: deployments.apps, name: "{{ name }}", fields: { image: "spec.template.spec.containers[0].image" } }
  states:
    timeline:
      resource: applications.argoproj.io
      name: "{{ name }}"
      namespace: argocd
      fields:
        operation: operation.initiatedBy
        refresh: "metadata.annotations['argocd.argoproj.io/refresh']"
        phase: status.operationState.phase
        retries: status.operationState.retryCount
        revision: spec.source.targetRevision
        options: spec.syncPolicy.syncOptions
        rules: spec.ignoreDifferences
let:
  tag: deployment.spec.template.spec.containers[0].image
  arrivals: writes.filter(w, w.now.image == tag)
  # The manager `argocd` is Argo CD's API, which edits an object for the command line. That is no sync.
  shipped: arrivals.exists(w, w.by == 'argocd' && w.manager != 'argocd' && w.was.image != null)
  latest: "states.size() == 0 ? [] : [states[states.size() - 1].now]"
checks:
  - title: "{{ manifest }} has the image {{ image }}"
    that: (tag + '.').startsWith(image + '.')
    message: This step's image is {{ image }}. Another try goes on after a dot, as {{ image }}.1, {{ image }}.2 and so on.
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
  - title: "{{ manifest }} is for the namespace {{ namespace }}"
    that: deployment.metadata[?'namespace'].orValue('') in [null, '', '{{ namespace }}']
    message: Set metadata.namespace to {{ namespace }}, or leave it out.
  - title: Argo CD is not still at work on the release
    that: shipped || !latest.exists(s, (s.operation != null || s.refresh != null) && s.retries == null)
    wait: 30
    message: It is still reading Git or syncing. Check again in a moment.
    look: &look argocd app list
  - title: Argo CD has shipped the image in {{ manifest }}
    that: shipped
    message: No sync has updated {{ name }} to the image in this file.
    mistakes:
      - when: latest.exists(s, !(s.revision in [null, '', 'HEAD', 'main', 'refs/heads/main']))
        message: >-
          The Application no longer follows the branch main. A release needs no Git tag, so go back with
          `argocd app set {{ name }} --revision main`. Then copy the file into $REPO, commit, push and sync.
      - when: arrivals.exists(w, w.by == 'argocd' && w.was.image == null)
        message: >-
          The Deployment was deleted and made anew with it, by you or by a sync that forces a replacement.
          Give the file an image tag that you have not used yet, and ship it to the Deployment that is there.
      - when: arrivals.size() > 0
        message: It was set by hand. Give the file an image tag that you have not used yet, and ship that through Git.
      - when: latest.exists(s, s.retries != null || s.phase in ['Failed', 'Error'])
        message: >-
          The last sync failed, and `argocd app get {{ name }}` says why. Correct that in $REPO, commit, push and sync.
          If Argo CD is still retrying, `argocd app terminate-op {{ name }}` ends that.
      - when: >-
          latest.exists(s, s.rules != null && includes(s.options, ['RespectIgnoreDifferences=true'])
          && s.rules.map(r, r.?jsonPointers.orValue([]) + r.?jqPathExpressions.orValue([])).flatten()
            .exists(p, p.matches(r'(spec|template|containers|image)[\W\d]*$')))
        message: A rule under ignoreDifferences covers the image, so a sync leaves that alone too. Narrow the rule, and ship again.
      - when: "true"
        message: Copy the file into $REPO, commit, push the branch main, and sync. What counts is the image's tag, not a Git tag.
    show:
      in this file: tag
      in the cluster: "writes.reverse().filter(w, w.now.image != null)[0].now.image"
    look: *look
