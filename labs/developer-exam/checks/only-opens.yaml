format: 1
about: The NetworkPolicies that select a Deployment's Pods open no way but these. It reads every rule, where `blocked` tries one connection.
params:
  deployment: { about: The Deployment's name. }
  namespace: { about: Where it is. }
  direction: { about: "`ingress` or `egress`." }
  ways: { about: "Each has the far end's `namespace`, the `key` and `value` of its label, and `ports` such as 53/UDP or web/TCP." }
  judge: { about: "`peers`, `ports` or both.", default: [peers, ports] }
  only: { about: The name of the one policy to read., default: null }
  except: { about: The name of a policy that another part marks., default: null }
  own_key: { about: "With `other_key`, the key of the label that this part marks.", default: null }
  other_key: { about: A peer that names this key and not `own_key` is for another part., default: null }
  needs_rule: { about: Whether there must be a rule., default: false }
evidence:
  object: { object: { kind: "Deployment/{{ deployment }}", namespace: "{{ namespace }}" } }
  policies: { object: { kind: NetworkPolicy, namespace: "{{ namespace }}" } }
  namespaces: { object: Namespace }
let:
  name_key: "'kubernetes.io/metadata.name'"
  labels: object.spec.template.metadata.labels
  rules: >-
    policies.filter(policy, policy.metadata.name != except && (only == null || policy.metadata.name == only)
        && policy.spec.policyTypes.exists(it, it.lowerAscii() == direction)
        && includes(labels, policy.spec.?podSelector.?matchLabels.orValue({}))
        && !policy.spec.?podSelector.?matchExpressions.orValue([]).exists(it,
          (it.key in labels && (!has(it.values) || labels[it.key] in it.values)) != (it.operator in ['In', 'Exists'])))
      .map(policy, policy.spec[?direction].orValue([]).map(rule, {
        'policy': policy.metadata.name,
        'peers': rule[?(direction == 'ingress' ? 'from' : 'to')].orValue([]),
        'ports': !has(rule.ports) ? ['every port'] : rule.ports.map(it,
          (!has(it.port) ? 'every port' : string(it.port) + (it.?endPort.orValue(it.port) == it.port ? '' : '-' + string(it.endPort))) + '/' + it.protocol)
      })).flatten()
  # The labels of each namespace, and of some that may be made later.
  places: >-
    namespaces.map(it, it.metadata.labels) + (['a-new-namespace'] + rules.map(rule, rule.peers).flatten()
      .map(peer, peer.?namespaceSelector.?matchExpressions.orValue([]).filter(it, it.key == name_key).map(it, it.?values.orValue([]))).flatten(2))
      .filter(name, !namespaces.exists(it, it.metadata.name == name)).map(name, {'kubernetes.io/metadata.name': name})
  # For each peer and each namespace that it selects, the ways that it stays within.
  openings: >-
    rules.map(rule, size(rule.peers) == 0 ? [{'rule': rule, 'keys': [], 'whom': 'everything', 'ways': []}] : rule.peers.map(peer,
      has(peer.ipBlock) ? [{'rule': rule, 'keys': [], 'whom': 'the addresses ' + peer.ipBlock.cidr, 'ways': []}]
      : places.filter(place, !has(peer.namespaceSelector) ? place[name_key] == '{{ namespace }}'
          : includes(place, peer.namespaceSelector.?matchLabels.orValue({})) && !peer.namespaceSelector.?matchExpressions.orValue([]).exists(it,
            (it.key in place && (!has(it.values) || place[it.key] in it.values)) != (it.operator in ['In', 'Exists'])))
        .map(place, {
          'rule': rule,
          'keys': peer.?podSelector.?matchLabels.orValue({}).map(key, key) + peer.?podSelector.?matchExpressions.orValue([]).map(it, it.key),
          'whom': 'Pods in the namespace ' + place[name_key],
          'ways': ways.filter(way, way['namespace'] == place[name_key] && (peer.?podSelector.?matchLabels[?way.key].orValue('') == way.value
            || peer.?podSelector.?matchExpressions.orValue([]).exists(it, it.key == way.key && it.operator == 'In' && it.values.distinct() == [way.value])))
        })).flatten()).flatten()
  wide_peers: "openings.filter(it, 'peers' in judge && size(it.ways) == 0 && !(other_key in it.keys && !(own_key in it.keys)))"
  wide_ports: >-
    openings.filter(it, 'ports' in judge).map(it, it.rule.ports.filter(port, !('peers' in judge ? it.ways : ways).exists(way, port in way.ports))
      .map(port, {'policy': it.rule.policy, 'port': port})).flatten()
checks:
  - id: rules
    title: No rule opens another way for Deployment/{{ deployment }}
    why: >-
      size(wide_peers) > 0 ? 'An ' + direction + ' rule of NetworkPolicy/' + wide_peers[0].rule.policy + ' is wider than the task allows: it opens a way '
          + (direction == 'ingress' ? 'from ' : 'to ') + wide_peers[0].whom
          + (wide_peers[0].whom.startsWith('Pods') ? ' that the task does not name.' : '.') + ' Policies add up, and so do the items of a list.'
        : size(wide_ports) > 0 ? 'An ' + direction + ' rule of NetworkPolicy/' + wide_ports[0].policy + ' opens ' + wide_ports[0].port + ', which is more than the task allows.'
        : needs_rule && size(rules) == 0 ? (only == null ? 'No NetworkPolicy has an ' : 'There is no NetworkPolicy ' + only + ' with an ')
          + direction + ' rule for the Pods of Deployment/' + deployment + '.'
        : ''
    look: kubectl -n {{ namespace }} describe networkpolicies
