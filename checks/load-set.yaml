format: 1
about: The learner has given a Deployment this load, in a lab that needs `metrics`.
params:
  workload: { about: The Deployment's name. }
  load: { about: "The load, as a quantity." }
  annotation: { about: The annotation that sets it., default: labrun/total-cpu }
evidence:
  writes: { history: { resource: deployments.apps, name: "{{ workload }}", verbs: [write] } }
let:
  written: writes.filter(e, e.ok).map(e, e.response)
  latest: written[size(written) - 1]
  notes: latest.metadata.?annotations.orValue({})
checks:
  - title: "The load on {{ workload }} was set to {{ load }}"
    that: written.exists(d, alike(d.metadata.?annotations[?annotation].orValue(''), load))
    message: "You have not yet set {{ annotation }}={{ load }} on the Deployment {{ workload }}."
    mistakes:
      - when: notes.exists(key, !key.contains('kubernetes.io/') && alike(notes[key], load))
        message: That value is under another annotation. Remove that one, as in `kubectl annotate deployment {{ workload }} KEY-`.
      - when: alike(latest.spec.template.metadata.annotations[annotation], load)
        message: You put it on the Pod template. It belongs under the Deployment's own `metadata`.
      - when: alike(notes[annotation] + 'm', load)
        message: Without the m, the number is whole CPUs.
      - when: alike(notes[annotation] + 'Mi', load)
        message: Without the Mi, the number is bytes.
    look: kubectl annotate deployment {{ workload }} --overwrite {{ annotation }}={{ load }}
