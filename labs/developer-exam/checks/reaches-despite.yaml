format: 1
about: A Deployment's Pods reach a Service beside them. It is `reaches`, but leaves out one NetworkPolicy, which another part marks.
params:
  deployment: { about: The Deployment's name. }
  service: { about: The Service's name. }
  namespace: { about: Where they are. }
  port: { about: The Service's port. }
  except: { about: The policy's name. }
  image_table: { about: "The lab's `simulate`, which labrun fills in.", default: null }
evidence:
  caller: { object: { kind: "Deployment/{{ deployment }}", namespace: "{{ namespace }}" } }
  target: { object: { kind: "Service/{{ service }}", namespace: "{{ namespace }}" } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
  all_policies: { object: { kind: NetworkPolicy, namespace: "{{ namespace }}" } }
  namespaces: { object: Namespace }
let:
  policies: all_policies.filter(it, it.metadata.name != except)
checks:
  - id: policies
    title: Deployment/{{ deployment }} reaches Service/{{ service }}
    why: >-
      whyNot('connects', {'from': {'named': deployment, 'object': caller, 'pods': pods, 'policies': policies},
        'to': {'end': {'named': service, 'object': target, 'pods': pods, 'policies': policies},
          'port': port, 'protocol': 'TCP', 'listens': null, 'ready': true, 'by_hand': [], 'image_table': image_table},
        'namespaces': namespaces, 'dns': false, 'allowed': true})
    look: kubectl -n {{ namespace }} describe networkpolicies
