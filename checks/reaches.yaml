format: 1
about: One Pod can connect to another, through Services and NetworkPolicies. It is computed from the objects, and no packet is sent.
params:
  from: { about: "A workload such as Pod/client, a made-up Pod as { labels: { role: web } }, or an outside address as { ip: 203.0.113.7 }." }
  to: { about: "A Service such as Service/web, or anything that `from` may be." }
  port: { about: "The port that is called, by number or name." }
  protocol: { about: "TCP, UDP or SCTP.", default: TCP }
  listens: { about: "The port or ports that the program really listens on. By default those in the lab's table of images, or else its containerPorts, or else any.", default: null }
  from_namespace: { about: "By default the lab's.", default: null }
  to_namespace: { about: "By default the lab's.", default: null }
  ready: { about: "Whether the Pods at the far end must be up. Turn it off in a lab without nodes.", default: true }
  wait: { about: Seconds to wait for those Pods., default: 10 }
  dns: { about: Whether the caller's NetworkPolicies must also let it ask the cluster's DNS., default: false }
  allowed: { about: "With false, this is the check `blocked`.", default: true }
  image_table: { about: "The lab's `simulate`, which labrun fills in.", default: null }
evidence:
  # An end that is no object still needs its namespace.
  caller:
    object:
      kind: "{% if from is string %}{{ from }}{% else %}Namespace/{{ from_namespace or namespace }}{% endif %}"
      namespace: "{{ from_namespace }}"
  caller_pods: { object: { kind: Pod, namespace: "{{ from_namespace }}" } }
  caller_policies: { object: { kind: NetworkPolicy, namespace: "{{ from_namespace }}" } }
  target:
    object:
      kind: "{% if to is string %}{{ to }}{% else %}Namespace/{{ to_namespace or namespace }}{% endif %}"
      namespace: "{{ to_namespace }}"
  target_pods: { object: { kind: Pod, namespace: "{{ to_namespace }}" } }
  target_policies: { object: { kind: NetworkPolicy, namespace: "{{ to_namespace }}" } }
  by_hand: { history: { resource: pods, subresource: status, verbs: [write], ok: true, namespace: "{{ to_namespace }}" } }
  namespaces: { object: Namespace }
let:
  callee: >-
    {'end': {'named': to, 'object': target, 'pods': target_pods, 'policies': target_policies},
      'port': port, 'protocol': protocol, 'listens': listens, 'ready': ready, 'by_hand': by_hand, 'image_table': image_table}
checks:
  - id: answers
    title: "{% if to is string %}{{ to }}{% else %}The far end{% endif %} answers on the port {{ port }}"
    if: type(to) == string
    why: whyNot('answers', callee)
    wait: "{{ wait }}"
    look: kubectl -n {{ to_namespace or namespace }} describe {% if to is string %}{{ to }}{% endif %}
  - id: policies
    title: >-
      NetworkPolicies {% if allowed %}let{% else %}keep{% endif %}
      {% if from is string %}{{ from }}{% elif from.ip %}{{ from.ip }}{% else %}a Pod{% if from.labels %}{% for key, value in from.labels %} {{ key }}={{ value }}{% endfor %}{% endif %}{% endif %}
      {%- if from_namespace %} in {{ from_namespace }}{% endif %} {% if allowed %}reach{% else %}from{% endif %}
      {% if to is string %}{{ to }}{% elif to.ip %}{{ to.ip }}{% else %}a Pod{% if to.labels %}{% for key, value in to.labels %} {{ key }}={{ value }}{% endfor %}{% endif %}{% endif %}
      {%- if to_namespace %} in {{ to_namespace }}{% endif %} on the port {{ port }}
    why: >-
      whyNot('connects', {'from': {'named': from, 'object': caller, 'pods': caller_pods, 'policies': caller_policies},
        'to': callee, 'namespaces': namespaces, 'dns': dns, 'allowed': allowed})
    look: kubectl describe networkpolicies {% if from_namespace or to_namespace %}-A{% else %}-n {{ namespace }}{% endif %}
