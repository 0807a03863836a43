format: 1
about: A manifest holds the DatadogPodAutoscaler that the lab asks for, in one mode.
params:
  manifest: { about: The learner's file. }
  mode: { about: Preview or Apply. }
evidence:
  dpa: { file: { path: "{{ manifest }}", as: yaml } }
checks:
  - title: "{{ manifest }} scales api from 4 to 10 replicas at 40% CPU"
    actual: dpa.spec
    has:
      targetRef: { apiVersion: apps/v1, kind: Deployment, name: api }
      owner: Local
      constraints: { minReplicas: 4, maxReplicas: 10 }
      objectives: [{ type: PodResource, podResource: { name: cpu, value: { type: Utilization, utilization: 40 } } }]
  - title: "{{ manifest }} is in {{ mode }} mode"
    that: "dpa.spec.?applyPolicy.?mode.orValue(null) in (mode == 'Apply' ? [mode, null] : [mode])"
    message: Set spec.applyPolicy.mode to {{ mode }}. Without it the mode is Apply, which acts at once.
  - title: "{{ manifest }} has one objective, and may resize Pods"
    that: dpa.spec.objectives.size() == 1 && dpa.spec.?applyPolicy.?update.?strategy.orValue(null) in [null, 'Auto']
    message: Leave out any other objective, and applyPolicy.update.
