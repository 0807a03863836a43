format: 1
about: A diff strategy reported a status while the note was stale.
params:
  strategy: { about: The name of its file. }
manifests: [{ path: &file "5-diff/{{ strategy }}.yaml", objects: [Application/shop], namespace: argocd, apply: replay }]
evidence:
  app: { file: { path: *file, as: yaml } }
  writes:
    timeline:
      resource: deploy/shop
      fields: { image: "spec.template.spec.containers[0].image", noted: lastApplied.spec.replicas }
  states:
    timeline:
      resource: applications.argoproj.io/shop
      namespace: argocd
      fields:
        sync: status.sync.status
        revision: status.sync.revision
        at: status.reconciledAt
        refresh: metadata.annotations['argocd.argoproj.io/refresh']
        synced: status.operationState.syncResult.revision
        policy: spec.syncPolicy
        ignored: spec.ignoreDifferences
        compare: metadata.annotations['argocd.argoproj.io/compare-options']
let:
  stale: writes.map(w, w.now).filter(it, it.noted != null && glob('shop:1.5.*', it.image + '.'))
  # A status is the old strategy's until Argo CD compares again.
  tries: >-
    states.filter(s, s.now.sync != null && s.now.revision != s.now.synced && s.now.ignored in [null, []] && at(writes, s) in stale
      && (['sync', 'revision', 'at'].exists(key, s.was[key] != s.now[key]) || s.was.refresh != null && s.now.refresh == null)).map(s, s.now)
  # Each try's, and last the file's.
  options: >-
    (tries + [{'policy': app.spec.?syncPolicy.orValue(null), 'compare': app.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue(null)}])
      .map(it, [includes(it.policy, {'syncOptions': ['ServerSideApply=true']}),
        it.compare != null && it.compare.matches(r'(^|,)\s*ServerSideDiff=true\s*(,|$)') && !it.compare.contains('ServerSideDiff=false')])
  wanted: "[strategy == 'structured-merge', strategy == 'server-side-diff']"
  own: lists.range(size(tries)).filter(i, options[i] == wanted).map(i, tries[i])
  # The legacy diff is OutOfSync with any commit. The others show which one lacks just the replicas.
  removals: lists.range(size(tries)).filter(i, true in options[i] && tries[i].sync == 'Synced').map(i, tries[i].revision)
  reported: "own.filter(c, c.sync == (true in wanted ? 'Synced' : 'OutOfSync') && (removals == [] || c.revision in removals))"
  now: states.reverse()[0].now
checks:
  - { use: argocd-application, with: { name: shop, manifest: *file, manual: true, ignores: false } }
  - title: "{{ strategy }}.yaml picks its strategy"
    that: options[size(tries)] == wanted
    message: Give the file just the change that the task's table has for it.
  - title: Argo CD compared the removal by {{ strategy }}
    that: reported != []
    message: Argo CD has not compared the removal in this way while the note had replicas.
    look: argocd app get shop --refresh
    mistakes:
      - when: "!(writes.reverse()[0].now in stale)"
        message: >-
          The Deployment must be shop:1.5 with replicas in its note. Put the line back, and begin again at 1.
          If it synced by itself, first run `kubectl -n argocd replace --save-config -f 5-diff/legacy.yaml`.
      - when: now.revision == now.synced
        message: It has synced its newest commit. Push the Deployment without replicas, and do not sync.
      - when: own.exists(c, c.revision == now.revision)
        message: Ask all three about one commit, which only removes the replicas line. Refresh after each apply.
      - message: >-
          Apply the file, and refresh. To clear other settings, use `kubectl -n argocd replace --save-config -f FILE`.
          From an export, first delete status, operation, uid and resourceVersion.
answers:
  5-diff/answers.txt:
    "{{ strategy | upper | replace(from='-', to='_') }}":
      text: reported.map(c, c.sync)
      message: That is not the status that Argo CD gave for the removal. Read it after a refresh, and before any sync.
      look: labrun timeline -n argocd application/shop status.sync.status spec.syncPolicy
