format: 1
about: A field of a Deployment never fell below a floor during the Argo CD sync that last brought a release's image.
params:
  name: { about: The Deployment's name. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  field: { about: A field that holds a number or a quantity., default: spec.replicas }
  floor: { about: The least that the value may be. }
  why: { about: "The cause to give for a fall. By default it is worked out from the Application, for a field that Git sets.", default: "" }
  any_try: { about: "Whether an earlier sync that brought the release will do as well as the last.", default: false }
evidence:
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
      fields:
        phase: status.operationState.phase
        options: status.operationState.operation.sync.syncOptions
        rules: spec.ignoreDifferences
let:
  arrivals: >-
    writes.filter(w, w.by == 'argocd' && w.was.image != null && w.was.image != w.now.image
      && w.now.image != null && (w.now.image + '.').startsWith(image + '.'))
  turns: states.filter(s, s.now.phase != s.was.phase)
  # For each arrival, the writes from the start of its sync to the end. The last sync comes first.
  syncs: >-
    arrivals.reverse().map(a, writes.filter(w,
      w.n >= turns.map(s, s.n).sort().filter(n, n <= a.n).reverse()[?0].orValue(0)
      && w.n < turns.map(s, s.n).sort().filter(n, n > a.n)[?0].orValue(1000000000)))
  # An apply sends only what differs. If it looks during a dip that is repaired before it writes, it leaves the field alone by luck.
  ready: syncs.map(during, during[0].was.value != null && quantity(during[0].was.value) >= quantity(floor))
  held: >-
    lists.range(syncs.size()).filter(i, ready[i] && syncs[i].all(w, w.now.value != null && quantity(w.now.value) >= quantity(floor)))
  began: turns.filter(s, s.n < syncs[0][0].n).reverse()[0]
  options: "began.now.options == null ? [] : began.now.options"
  rules: "began.now.rules == null ? [] : began.now.rules"
  respects: "'RespectIgnoreDifferences=true' in options"
checks:
  - title: "{{ field }} of {{ name }} held while {{ image }} was synced"
    that: held.exists(i, any_try || i == 0)
    message: >-
      {% if any_try %}No sync that brought {{ image }} had {{ field }} at {{ floor }} or more from start to end.
      {%- else %}{{ field }} must be {{ floor }} or more all through the last sync that brings {{ image }}.{% endif %}
      Each try needs an image tag that you have not used yet.
    mistakes:
      - when: arrivals.size() == 0
        message: No sync has updated {{ name }} to that release.
      - when: "!ready[0]"
        message: >-
          In the last try it was lower already when the sync began, which proves nothing. It must be back at {{ floor }} before you ship.
          If it keeps falling between releases, self-healing is at work on it.
      - when: why != ''
        message: "{{ why }}"
      - when: "!respects && rules.size() > 0"
        message: >-
          ignoreDifferences changes only what Argo CD compares, not what it applies: the last try still sent the value in Git.
          It needs a sync option that makes the sync respect those rules too. Apply that before you ship.
      - when: "!respects && 'ServerSideApply=true' in options"
        message: >-
          ServerSideApply=true does not protect another writer's field, because Argo CD forces every conflict
          and so takes the field over.
      - when: "!respects"
        message: A sync applies every field that is in Git, and in the last try nothing told it to leave this one alone.
      - when: rules.size() == 0
        message: In the last try RespectIgnoreDifferences=true had nothing to respect, as there was no rule under ignoreDifferences.
      - when: "true"
        message: >-
          In the last try no rule under ignoreDifferences covered this field. Look at each rule's group, kind and paths.
          managedFieldsManagers covers a field only while one of those managers owns it.
    show:
      the last try: >-
        syncs[0].filter(w, w.was.value != w.now.value).map(w, w.manager + ' changed it from '
          + (w.was.value == null ? 'nothing' : string(w.was.value)) + ' to ' + (w.now.value == null ? 'nothing' : string(w.now.value)))
      its sync options: options
    look: labrun timeline deployment/{{ name }}{% if field != 'spec.replicas' %} '{{ field }}'{% endif %}
