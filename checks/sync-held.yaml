format: 1
about: A field of a Deployment never fell below a floor during the Argo CD sync that last brought a release's image.
params:
  name: { about: The Deployment's name. }
  image: { about: "The release's image. A tag that goes on after a dot, as shop:1.3.1 does from shop:1.3, is the same release." }
  field: { about: A field that holds a number or a quantity., default: spec.replicas }
  floor: { about: The least that the value may be. }
  why: { about: "The cause to give for a fall. By default it is worked out from the Application, for a field that Git sets.", default: "" }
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
      fields: { phase: status.operationState.phase, options: spec.syncPolicy.syncOptions, rules: spec.ignoreDifferences }
let:
  arrivals: >-
    writes.filter(w, w.by == 'argocd' && w.was.image != null && w.was.image != w.now.image
      && w.now.image != null && (w.now.image + '.').startsWith(image + '.'))
  arrival: arrivals[arrivals.size() - 1]
  began: states.filter(s, s.n < arrival.n && s.now.phase != s.was.phase).reverse()[0]
  during: writes.filter(w, w.n > began.n && !states.exists(s, s.n > arrival.n && s.n < w.n && s.now.phase != s.was.phase))
  # An apply sends only what differs. If it looks during a dip that is repaired before it writes, it leaves the field alone by luck.
  ready: during[0].was.value != null && quantity(during[0].was.value) >= quantity(floor)
  options: "began.now.options == null ? [] : began.now.options"
  rules: "began.now.rules == null ? [] : began.now.rules"
  respects: "'RespectIgnoreDifferences=true' in options"
checks:
  - title: "{{ field }} of {{ name }} held while {{ image }} was synced"
    that: ready && during.all(w, w.now.value != null && quantity(w.now.value) >= quantity(floor))
    message: The history shows no sync of {{ image }} in which {{ field }} stayed at {{ floor }} or more.
    mistakes:
      - when: arrivals.size() == 0
        message: That release has not been synced.
      - when: "!ready"
        message: >-
          It was lower already when the sync began, which proves nothing. Ship again with a tag such as {{ image }}.1.
          If it falls between releases too, self-healing is at work on a field that no rule covers.
      - when: why != ''
        message: "{{ why }}"
      - when: "!respects && rules.size() > 0"
        message: >-
          ignoreDifferences changes only what Argo CD compares, not what it applies: the sync still sent the value in Git.
          The Application needs a sync option that makes the sync respect those rules too. Apply that, and ship a new tag.
      - when: "!respects && 'ServerSideApply=true' in options"
        message: >-
          ServerSideApply=true does not protect another writer's field, because Argo CD forces every conflict
          and so takes the field over.
      - when: "!respects"
        message: A sync applies every field that is in Git, and nothing in the Application tells it to leave this one alone.
      - when: rules.size() == 0
        message: RespectIgnoreDifferences=true has nothing to respect, as there is no rule under ignoreDifferences.
      - when: rules.all(r, !has(r.jsonPointers) && !has(r.jqPathExpressions))
        message: managedFieldsManagers covers only what those managers own, and this field had another owner.
      - when: "true"
        message: No rule under ignoreDifferences covers this field. Look at each rule's group, kind and path.
    show:
      writes: >-
        during.filter(w, w.was.value != w.now.value).map(w, w.manager + ' changed it from '
          + (w.was.value == null ? 'nothing' : string(w.was.value)) + ' to ' + (w.now.value == null ? 'nothing' : string(w.now.value)))
    look: labrun timeline deployment/{{ name }}{% if field != 'spec.replicas' %} '{{ field }}'{% endif %}
