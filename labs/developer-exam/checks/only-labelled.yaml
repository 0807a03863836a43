format: 1
about: No Pod of a namespace has this label, but for one.
params:
  pod: { about: That Pod's name. }
  key: { about: The label's key. }
  namespace: { about: Where they are. }
evidence:
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
let:
  others: pods.filter(it, it.metadata.name != pod && !has(it.metadata.deletionTimestamp) && key in it.metadata.?labels.orValue({}))
checks:
  - id: others
    title: No other Pod has the label {{ key }}
    why: "size(others) == 0 ? '' : 'Pod/' + others[0].metadata.name + ' has a label ' + key + ', and is not the Pod that the task means.'"
    look: kubectl -n {{ namespace }} get pods -L {{ key }}
