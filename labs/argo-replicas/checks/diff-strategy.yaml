format: 1
about: An Application picks a diff strategy, and the answers say what it reported while the annotation was stale.
params:
  strategy: { about: The name of the Application's file. }
  key: { about: The key in the answers. }
  status: { about: What this strategy reports when Git lacks only the replicas. }
  server_side_apply: { about: Whether this strategy has the sync option ServerSideApply., default: false }
  server_side_diff: { about: Whether this strategy has the compare option ServerSideDiff., default: false }
evidence:
  application: { file: { path: "5-diff/{{ strategy }}.yaml", as: yaml } }
  answer: { file: { path: 5-diff/answers.txt, as: key-value } }
  writes:
    timeline:
      resource: deployments.apps
      name: shop
      fields:
        image: "spec.template.spec.containers[0].image"
        noted: lastApplied.spec.replicas
  states:
    timeline:
      resource: applications.argoproj.io
      name: shop
      namespace: argocd
      fields:
        sync: status.sync.status
        revision: status.sync.revision
        at: status.reconciledAt
        refresh: "metadata.annotations['argocd.argoproj.io/refresh']"
        synced: status.operationState.syncResult.revision
        policy: spec.syncPolicy
        ignored: spec.ignoreDifferences
        compare: "metadata.annotations['argocd.argoproj.io/compare-options']"
let:
  stale: writes.filter(w, w.now.noted != null && (w.now.image + '.').startsWith('shop:1.5.')).map(w, w.n)
  # A status is the old strategy's until Argo CD compares again. These are its comparisons of a commit that it had not synced.
  comparisons: >-
    states.filter(s, s.now.sync != null && s.now.revision != s.now.synced && s.now.ignored in [null, []]
      && (['sync', 'revision', 'at'].exists(part, s.was[part] != s.now[part]) || s.was.refresh != null && s.now.refresh == null)
      && [?stale.sort().filter(n, n < s.n).reverse()[?0]].exists(n, !writes.exists(w, w.n > n && w.n < s.n))).map(s, s.now)
  # The file's strategy, then each comparison's.
  strategies: >-
    ([{'policy': application.spec.?syncPolicy.orValue(null),
       'compare': application.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue(null)}] + comparisons).map(it,
      [includes(it.policy, {'syncOptions': ['ServerSideApply=true']}),
       it.compare != null && it.compare.matches(r'(^|,)\s*ServerSideDiff=true\s*(,|$)') && !it.compare.contains('ServerSideDiff=false')])
  indexes: lists.range(comparisons.size())
  own: indexes.filter(i, strategies[i + 1] == [server_side_apply, server_side_diff]).map(i, comparisons[i])
  # The legacy diff is OutOfSync with any commit. Only the other two show which commit lacks just the replicas.
  removals: indexes.filter(i, true in strategies[i + 1] && comparisons[i].sync == 'Synced').map(i, comparisons[i].revision)
  reported: own.filter(c, c.sync == status && (removals.size() == 0 || c.revision in removals)).map(c, c.sync)
  latest: states[states.size() - 1].now
checks:
  - { use: argocd-application, with: { name: shop, manifest: "5-diff/{{ strategy }}.yaml", manual: true, ignores: false } }
  - title: "{{ strategy }}.yaml picks its strategy"
    that: strategies[0] == [server_side_apply, server_side_diff]
    message: >-
      It must {% if not server_side_apply %}not {% endif %}have the sync option ServerSideApply=true, and
      must {% if not server_side_diff %}not {% endif %}have the compare option ServerSideDiff=true.
  - title: Argo CD compared the removal by {{ strategy }}
    that: reported.size() > 0
    message: Argo CD has not compared the removal in this way while the note had replicas.
    mistakes:
      - when: "!(writes[writes.size() - 1].n in stale)"
        message: >-
          The Deployment must be shop:1.5 with replicas in its note, and it is not so now. Put the line back, and begin again at 1.
          If the removal was synced by itself, first run `kubectl -n argocd replace --save-config -f 5-diff/legacy.yaml`.
      - when: latest.revision == latest.synced
        message: It has synced the newest commit that it has seen. Push 5-diff/deployment.yaml, without its replicas, and do not sync.
      - when: own.exists(c, c.revision == latest.revision)
        message: >-
          All three must be asked about one commit, which differs from what you shipped only in lacking the replicas line.
          Push that, and then apply each Application in turn, with a refresh after each.
      - when: "true"
        message: >-
          Apply 5-diff/{{ strategy }}.yaml, and then refresh. An apply leaves settings that were made in another way, and
          `kubectl -n argocd replace --save-config -f 5-diff/{{ strategy }}.yaml` does not.
          From an exported file, first delete status, operation, metadata.uid and metadata.resourceVersion.
    look: argocd app get shop --refresh
  - title: "{{ key }} is the sync status that it reported"
    actual: answer['{{ key }}']
    equals: reported[0]
    message: >-
      That is not the status that Argo CD gave for the removal with {{ strategy }}.yaml. Write the one word.
      A status that you read before a refresh, or after a sync, is about something else.
    look: >-
      labrun timeline -n argocd application/shop status.sync.status spec.syncPolicy.syncOptions
      "metadata.annotations['argocd.argoproj.io/compare-options']"
