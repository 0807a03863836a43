format: 1
about: The learner has never changed a field of an object that the lab made, nor deleted the object.
params:
  object: { about: Such as ResourceQuota/budget. }
  namespace: { about: Where it is. }
  field: { about: "The field. With `metadata.uid`, any change is allowed but making it anew.", default: spec }
evidence:
  changes: { timeline: { resource: "{{ object }}", namespace: "{{ namespace }}", fields: { value: "{{ field }}" } } }
checks:
  - id: history
    title: "{{ object }} was never {% if field == 'spec' %}changed or {% endif %}deleted"
    that: "!changes.exists(change, change.by != 'lab')"
    message: "{{ object }} was {% if field == 'spec' %}changed or {% endif %}deleted. The task forbids that, and putting it back does not undo it."
    look: labrun timeline {{ object }} -n {{ namespace }}
