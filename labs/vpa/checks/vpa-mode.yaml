format: 1
about: A manifest's VPA is on the Deployment of its own name, in this mode, and nothing in it holds the VPA back.
params:
  manifest: { about: The VPA's file. }
  workload: { about: The name of both. }
  mode: { about: Its updateMode., default: Recreate }
  replicas: { about: The Deployment's fewest Pods., default: 2 }
  resources: { about: What it controls., default: [cpu, memory] }
  bounds: { about: The container's minAllowed and maxAllowed., default: {} }
  usage: { about: Usage whose target no bound may change., default: {} }
manifests: { "{{ manifest }}": "VerticalPodAutoscaler/{{ workload }}" }
let:
  update: vpa.spec.?updatePolicy.orValue({})
  policies: vpa.spec.?resourcePolicy.?containerPolicies.orValue([])
  policy: (policies.filter(it, it.containerName == 'app') + policies.filter(it, it.containerName == '*') + [{}])[0]
checks:
  - manifest: "{{ manifest }}"
    as: vpa
    has: { spec: { targetRef: { apiVersion: apps/v1, kind: Deployment, name: "{{ workload }}" } } }
  - title: The mode is {{ mode }}
    that: update.?updateMode.orValue('Recreate') == mode
    message: The task asks for {{ mode }} as spec.updatePolicy.updateMode.
    mistakes:
      - { when: "!has(update.updateMode)", message: Without a mode a VPA evicts Pods. }
      - { when: update.updateMode == 'Auto', message: Auto is deprecated. }
  - title: Nothing holds the VPA back
    why: >-
      vpa.spec.?recommenders[?0].?name.orValue('default') != 'default'
        ? 'This cluster has no such recommender. Leave spec.recommenders out.'
      : mode == 'Recreate' && (update.?minReplicas.orValue(1) > replicas || update.?evictionRequirements.orValue([]) != [])
        ? 'minReplicas and evictionRequirements can hold evictions back. Leave them out.' : ''
  - title: The container has the task's policy
    why: >- # A target is less than 30% above the usage.
      policy == {} && (bounds != {} || size(resources) == 1)
        ? 'No entry of containerPolicies has "*", or the container\'s name `app`, as its containerName.'
      : policy.?mode.orValue('') == 'Off'
        ? 'A policy whose mode is Off gives the container no recommendation at all.'
      : ['cpu', 'memory'].exists(r, (r in policy.?controlledResources.orValue([r])) != (r in resources))
        ? 'The VPA must control ' + resources.join(' and ') + ', no more and no less. See controlledResources.'
      : usage.exists(r, quantity(policy.?minAllowed[?r].orValue(0)) > quantity(usage[r])
          || quantity(policy.?maxAllowed[?r].orValue('1E')) < 1.3 * quantity(usage[r]))
        ? 'minAllowed or maxAllowed can change the recommendation. Leave them out.'
      : mode == 'Initial' && policy.?controlledValues.orValue('') == 'RequestsOnly'
        ? 'With RequestsOnly a limit does not keep its ratio to the request.' : ''
  - title: app has the bounds of step 2
    if: bounds != {}
    actual: "policy == {} ? bounds : policy"
    has: "{{ bounds }}"
    mistakes:
      - when: policies.exists(it, includes(it, bounds))
        message: Another entry has those, but the first with the container's own name wins.
