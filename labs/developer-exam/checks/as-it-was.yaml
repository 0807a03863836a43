format: 1
about: Some fields of an object are now as the lab made them. Unlike with `left-alone`, a change may be put back.
params:
  resource: { about: Such as services. }
  name: { about: The object's name. }
  namespace: { about: "Where it is, or `*` for a kind without namespaces." }
  fields: { about: "The fields, each under the word that a message calls it by." }
  called: { about: What a message calls the object. }
evidence:
  changes: { timeline: { resource: "{{ resource }}", name: "{{ name }}", namespace: "{{ namespace }}", fields: "{{ fields }}" } }
let:
  made: changes.filter(change, change.by == 'lab').reverse()[0].now
  last: changes.reverse()[0].now
  changed: fields.filter(word, made[word] != last[word])
checks:
  - id: fields
    title: "{{ called }} is as it was"
    why: >-
      size(changed) == 0 ? ''
        : fields.all(word, last[word] == null) ? called + ' was deleted, and the task asks you to keep it.'
        : called + ' has had its ' + changed.sort().join(' and ') + ' changed, which the task rules out.'
    look: kubectl{% if namespace != '*' %} -n {{ namespace }}{% endif %} get {{ resource }} {{ name }} -o yaml
