format: 1
about: A Service has ready endpoints now, by its EndpointSlices.
params:
  service: { about: The Service's name. }
  ready: { about: "Exactly how many. By default one or more.", default: null }
  manual: { about: "Whether it may have no selector, and endpoints that were written by hand.", default: false }
  wait: { about: Seconds to wait for them., default: 20 }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "Service/{{ service }}", namespace: "{{ namespace }}" } }
  slices: { object: { kind: EndpointSlice, selector: "kubernetes.io/service-name={{ service }}", namespace: "{{ namespace }}" } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
  by_hand: { history: { resource: pods, subresource: status, verbs: [write], ok: true, namespace: "{{ namespace }}" } }
checks:
  - id: ready
    title: "Service/{{ service }} has {% if ready is number %}{{ ready }} {% endif %}ready endpoint{% if ready != 1 %}s{% endif %}"
    why: "whyNot('endpoints', {'service': object, 'slices': slices, 'pods': pods, 'by_hand': by_hand, 'ready': ready, 'manual': manual})"
    wait: "{{ wait }}"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} get endpointslices -l kubernetes.io/service-name={{ service }}
