format: 1
about: An Application picks a diff strategy, and the answers say what it reported while the annotation was stale.
params:
  strategy: { about: The name of the Application's file. }
  key: { about: The key in the answers. }
  server_side_apply: { about: Whether this strategy has the sync option ServerSideApply. }
  server_side_diff: { about: Whether this strategy has the compare option ServerSideDiff. }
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
        # The status may be OutOfSync both before and after the push, so the commit has to mark the comparison.
        revision: status.sync.revision
        options: spec.syncPolicy.syncOptions
        ignored: spec.ignoreDifferences
        compare: "metadata.annotations['argocd.argoproj.io/compare-options']"
let:
  stale: >-
    writes.filter(w, w.now.noted != null && (w.now.image + '.').startsWith('shop:1.5.')).map(w, w.n)
  moments: writes.map(w, w.n)
  # A status is the old strategy's until Argo CD has compared again, so only the last one counts.
  reported: >-
    states.filter(s, stale.exists(n, n < s.n && !moments.exists(later, later > n && later < s.n))
      && (s.now.ignored == null || s.now.ignored.size() == 0)
      && (s.now.options != null && 'ServerSideApply=true' in s.now.options) == server_side_apply
      && (s.now.compare != null && s.now.compare.contains('ServerSideDiff=true')) == server_side_diff
    ).map(s, s.now.sync).reverse()
checks:
  - { use: argocd-application, with: { name: shop, manifest: "5-diff/{{ strategy }}.yaml" } }
  - title: "{{ strategy }}.yaml neither syncs by itself nor ignores anything"
    that: application.spec.?syncPolicy.?automated.orValue(null) == null && application.spec.?ignoreDifferences.orValue([]).size() == 0
    message: Begin from start/application.yaml, which has no `automated` and no `ignoreDifferences`.
  - title: "{{ strategy }}.yaml picks its strategy"
    that: >-
      ('ServerSideApply=true' in application.spec.?syncPolicy.?syncOptions.orValue([])) == server_side_apply
      && application.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('').contains('ServerSideDiff=true') == server_side_diff
    message: >-
      It must {% if not server_side_apply %}not {% endif %}have the sync option ServerSideApply=true, and
      must {% if not server_side_diff %}not {% endif %}have the compare option ServerSideDiff=true.
  - title: Argo CD compared the removal by {{ strategy }}
    that: reported.size() > 0 && (reported[0] == 'Synced' || !(server_side_apply || server_side_diff))
    message: >-
      Ship shop:1.5 with its replicas, then push it without them and do not sync.
      Then apply {{ strategy }}.yaml and refresh.
    look: &look argocd app get shop --refresh
  - title: "{{ key }} is the sync status that it reported"
    actual: answer['{{ key }}']
    equals: reported[0]
    message: That is not the status that Argo CD gave with {{ strategy }}.yaml. Write the one word.
    look: *look
