format: 1
about: The learner has given a Deployment this load, in a lab that needs `metrics`.
params:
  workload: { about: The Deployment's name. }
  load: { about: "The load, as a quantity." }
  annotation: { about: The annotation that sets it., default: labrun/total-cpu }
evidence:
  writes: { history: { resource: deployments.apps, name: "{{ workload }}", verbs: [write] } }
let:
  notes: writes.filter(e, e.ok).map(e, e.response.metadata.?annotations.orValue({}))
checks:
  - title: "The load on {{ workload }} was set to {{ load }}"
    that: notes.exists(set, annotation in set && alike(set[annotation], load))
    message: "You have not yet set {{ annotation }}={{ load }} on the Deployment {{ workload }}."
    mistakes:
      - when: notes.exists(set, set.exists(key, alike(set[key], load)))
        message: That value is under another annotation. Remove that one, as in `kubectl annotate deployment NAME KEY-`.
      - when: notes.exists(set, annotation in set && set[annotation] + 'm' == load)
        message: Without the m, the number is whole CPUs.
    look: kubectl annotate deployment {{ workload }} --overwrite {{ annotation }}={{ load }}
