format: 1
about: With the settings of the Application in a manifest, a field of a Deployment held, dipped or flapped in some try at a release.
params:
  name: { about: "The Application's name, and its Deployment's." }
  manifest: { about: The learner's Application. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  effect: { about: "held, dipped or flapped. Or arrived, which asks only that the last try had these settings." }
  field: { about: A field that holds a number or a quantity., default: spec.replicas }
  level: { about: "The value that it held at least, or fell below.", default: 0 }
  to: { about: "The value that it fell to, if that matters.", default: null }
  in_git: { about: "Whether Git has a lower value, so that only the Application can make it hold.", default: true }
  advice: { about: "What to add if it did not dip or flap, or the cause to give if it did not hold.", default: "" }
evidence:
  application: { file: { path: "{{ manifest }}", as: yaml } }
  writes:
    timeline:
      resource: deployments.apps
      name: "{{ name }}"
      fields: { value: "{{ field }}", image: "spec.template.spec.containers[0].image" }
  states:
    timeline:
      resource: applications.argoproj.io
      name: "{{ name }}"
      namespace: argocd
      fields: { phase: status.operationState.phase, spec: spec, sync: status.operationState.operation.sync }
let:
  starts: states.filter(s, s.now.phase == 'Running' && s.was.phase != 'Running')
  syncs: >-
    writes.filter(w, w.by == 'argocd' && w.manager != 'argocd' && w.was.image != null && w.now.image != null
      && (w.now.image + '.').startsWith(image + '.') && starts.exists(s, s.n < w.n)
    ).map(w, {
      'n': w.n, 'to': w.now.value, 'arrived': w.was.image != w.now.image,
      'was_up': w.was.value != null && quantity(w.was.value) >= quantity(level),
      'is_up': w.now.value != null && quantity(w.now.value) >= quantity(level),
      'start': starts.filter(s, s.n < w.n).reverse()[0].now
    })
  # The file's first, then each sync's. A flag of `argocd app sync` overrides the options, so those are the sync's own.
  sources: >-
    [{'spec': application.spec, 'sync': application.spec.?syncPolicy.orValue({})}] + syncs.map(s, s.start)
  # What decides how a sync treats a field, as a set of words. So order, repeats and the way of naming a field make no difference.
  settings: >-
    sources.map(s,
      ['ServerSideApply=true', 'RespectIgnoreDifferences=true', 'Replace=true', 'Force=true']
        .filter(option, includes(s.sync, {'syncOptions': [option]}))
      + ['selfHeal'].filter(word, includes(s.spec, {'syncPolicy': {'automated': {word: true} } })
        && !includes(s.spec, {'syncPolicy': {'automated': {'enabled': false} } }))
      + [s.spec.?ignoreDifferences.orValue([])].flatten().filter(r, r != null
          && [[r.?group.orValue(''), 'apps'], [r.?kind.orValue(''), 'Deployment']]
            .all(p, p[0] != null && p[1].matches('^' + p[0].replace('*', '.*') + '$'))
          && r.?name.orValue('') in [null, '', name] && r[?'namespace'].orValue('') in [null, '', '{{ namespace }}']
        ).map(r,
          [r.?jsonPointers.orValue([])].flatten().filter(p, p != null && p.startsWith('/')).map(p, p.replace('/', '.'))
          + [r.?jqPathExpressions.orValue([])].flatten().filter(p, p != null && p.trim().matches(r'^\(?(\.|select)'))
            .map(p, '.' + captures(p, r'([\w-]+)').flatten().join('.'))
          + [r.?managedFieldsManagers.orValue([])].flatten().filter(m, m != null).map(m, 'the fields of ' + m)
        ).flatten().map(what, 'ignore ' + what).distinct().sort())
  own: lists.range(syncs.size()).filter(i, settings[i + 1] == settings[0]).map(i, syncs[i])
  falls: own.filter(s, s.was_up && !s.is_up && (to == null || alike(s.to, to)))
  # A field also holds if Git has the live value. A later commit then shows that the settings did nothing.
  holds: >-
    own.filter(s, s.arrived && s.was_up && s.is_up && (!in_git || 'RespectIgnoreDifferences=true' in settings[0]
      && !falls.exists(f, f.n > s.n && f.start.sync.?revision.orValue('') != s.start.sync.?revision.orValue(''))))
  shown: >-
    {
      'arrived': own.exists(s, s.arrived && !syncs.exists(later, later.arrived && later.n > s.n)),
      'held': holds.size() > 0,
      'dipped': falls.size() > 0,
      'flapped': falls.filter(s, !s.arrived).size() >= 2
    }
checks:
  - use: sync-held
    if: effect == 'held'
    with: { name: "{{ name }}", image: "{{ image }}", field: "{{ field }}", floor: "{{ level }}", why: "{{ advice }}", any_try: true }
  - use: value-dipped
    if: effect == 'dipped'
    with: &fall
      name: "{{ name }}"
      image: "{{ image }}"
      field: "{{ field }}"
      from: "{{ level }}"
      to: "{{ to }}"
      advice: >-
        {% if advice %}{{ advice }}{% elif effect == 'flapped' %}Apply {{ manifest }}, ship the Deployment as it is now, and leave them for ten seconds.
        {%- else %}Apply {{ manifest }}, wait for {{ level }}, and ship the Deployment with an image tag that you have not used yet.{% endif %}
        If the Application in the cluster has settings that {{ manifest }} lacks,
        `kubectl -n argocd replace --save-config -f {{ manifest }}` removes them.
        From an exported file, first delete status, operation, metadata.uid and metadata.resourceVersion.
  - { use: value-flapped, if: effect == 'flapped', with: *fall }
  - title: "{% if effect == 'arrived' %}{{ image }} was synced{% else %}{{ field }} {{ effect }}{% endif %} with the settings in {{ manifest }}"
    that: shown[effect]
    message: >-
      {% if effect == 'arrived' %}The last try at {{ image }} did not have this file's settings.
      {%- else %}{{ field }} {{ effect }} with {{ image }}, but not through this file's settings.{% endif %}
    mistakes:
      - when: effect == 'held' && own.exists(s, s.arrived && s.was_up && s.is_up)
        message: >-
          They do not protect the field: it held because that commit had the live value.
          Correct the Application, and ship the step's Deployment with an image tag that you have not used yet.
      - when: effect == 'held' && falls.size() > 0 && settings[0].filter(word, word != 'selfHeal') == ['ServerSideApply=true']
        message: >-
          With them it fell. ServerSideApply=true does not protect another writer's field, because Argo CD forces every conflict.
          Correct the Application, and ship again with an image tag that you have not used yet.
      - when: effect == 'held' && falls.size() > 0
        message: >-
          With them it fell. A sync leaves a field alone only if a rule under ignoreDifferences covers it, and a sync option makes it respect those rules.
          Correct the Application, and ship again with an image tag that you have not used yet.
      - when: "true"
        message: >-
          If the file is out of date, correct it. If not, put it in force with
          `kubectl -n argocd replace --save-config -f {{ manifest }}`, and ship again with an image tag that you have not used yet:
          {{ image }}.1, {{ image }}.2 and so on. From an exported file, first delete status, operation, metadata.uid and metadata.resourceVersion.
    show:
      this file, in short: settings[0]
      the last try: "syncs.size() > 0 ? settings[syncs.size()] : ['(there was none)']"
    look: kubectl -n argocd get application {{ name }} -o jsonpath='{.spec}'
