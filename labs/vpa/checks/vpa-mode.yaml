format: 1
about: A manifest's VerticalPodAutoscaler is applied, on the Deployment of its own name and in this mode, and nothing in it holds the VPA back.
params:
  manifest: { about: The manifest that holds the VPA. }
  workload: { about: The name of the VPA and of its Deployment. }
  mode: { about: Its updateMode. }
  replicas: { about: The fewest Pods that the Deployment has., default: 2 }
  resources: { about: The resources that it must control., default: [cpu, memory] }
  bounds: { about: The minAllowed and maxAllowed that the container must have., default: {} }
  usage: { about: "The usage of each resource whose recommendation no bound may change.", default: {} }
  limits: { about: Whether limits must follow requests., default: false }
evidence:
  vpa: { file: { path: "{{ manifest }}", as: applied, object: "VerticalPodAutoscaler/{{ workload }}" } }
let:
  policies: vpa.spec.?resourcePolicy.?containerPolicies.orValue([])
  # The one that the container gets.
  policy: (policies.filter(it, it.containerName == 'app') + policies.filter(it, it.containerName == '*') + [{}])[0]
checks:
  - title: "{{ manifest }} targets the Deployment {{ workload }}"
    actual: vpa.spec.targetRef
    has: { apiVersion: apps/v1, kind: Deployment, name: "{{ workload }}" }
  - title: "{{ manifest }} is in the mode {{ mode }}"
    that: vpa.spec.?updatePolicy.?updateMode.orValue('Recreate') == mode
    message: The task asks for {{ mode }} as spec.updatePolicy.updateMode.
    mistakes:
      - when: "!vpa.spec.?updatePolicy.?updateMode.hasValue()"
        message: Without a mode a VPA evicts Pods, as Recreate does.
      - when: vpa.spec.updatePolicy.updateMode == 'Auto'
        message: Auto is deprecated.
  - title: "{{ manifest }} uses the default recommender"
    that: vpa.spec.?recommenders[?0].?name.orValue('default') == 'default'
    message: This cluster has no recommender of that name. Leave spec.recommenders out.
  - title: "{{ manifest }} lets the updater evict"
    if: mode == 'Recreate'
    that: vpa.spec.?updatePolicy.?minReplicas.orValue(1) <= replicas && size(vpa.spec.?updatePolicy.?evictionRequirements.orValue([])) == 0
    message: minReplicas and evictionRequirements can hold evictions back, and the task asks for neither. Leave them out.
  - title: "{{ manifest }} has a policy for the container app"
    if: size(bounds) > 0 || size(resources) == 1
    that: size(policy) > 0
    message: No entry of spec.resourcePolicy.containerPolicies has `app` or "*" as its containerName.
    mistakes:
      - when: size(policies) > 0
        message: "`app` is the name of the container. A policy for any other name does nothing."
  - title: "{{ manifest }} leaves the VPA on for that container"
    that: policy.?mode.orValue('Auto') != 'Off'
    message: A container policy whose mode is Off gives the container no recommendation at all. Leave that mode out.
  - title: "{{ manifest }} controls {{ resources | join(sep=' and ') }}{% if resources | length == 1 %} alone{% endif %}"
    that: "size(policy) == 0 || ['cpu', 'memory'].all(r, (r in policy.?controlledResources.orValue([r])) == (r in resources))"
    message: >-
      {% if resources | length == 1 %}The policy for app needs `controlledResources: [{{ resources[0] }}]`.
      {%- else %}A resource that controlledResources does not list gets no recommendation. Leave that field out.{% endif %}
  - title: "{{ manifest }} has the bounds of step 2"
    if: size(bounds) > 0
    that: size(policy) == 0 || includes(policy, bounds)
    message: >-
      The policy that app gets needs{% for key, amounts in bounds %}{% for resource, amount in amounts %}
      {{ amount }} as {{ key }}.{{ resource }}{% endfor %}{% if not loop.last %} and{% endif %}{% endfor %}.
    mistakes:
      - when: policies.exists(it, includes(it, bounds))
        message: Another entry has those, but a container gets one policy, and the first with its own name wins.
  - title: "{{ manifest }} puts no bound in the way"
    if: size(usage) > 0
    # A target is less than 30% above the usage.
    that: >-
      !usage.exists(r, quantity(policy.?minAllowed[?r].orValue(0)) > quantity(usage[r])
        || quantity(policy.?maxAllowed[?r].orValue('1E')) < 1.3 * quantity(usage[r]))
    message: Its minAllowed or maxAllowed can change the recommendation, and this step asks for no bounds. Leave them out.
  - title: "{{ manifest }} lets limits follow requests"
    if: limits
    that: policy.?controlledValues.orValue('') != 'RequestsOnly'
    message: With RequestsOnly a limit does not keep its ratio to the request. Leave controlledValues out.
