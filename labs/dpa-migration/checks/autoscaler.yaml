format: 1
about: A file holds the DPA.
params:
  manifest: { about: The file. }
  mode: { about: Preview or Apply. }
evidence:
  dpa: { file: { path: "{{ manifest }}", as: yaml } }
checks:
  - title: The DPA is as the task asks
    actual: dpa.spec
    has:
      targetRef: { apiVersion: apps/v1, kind: Deployment, name: api }
      owner: Local
      constraints: { minReplicas: 4, maxReplicas: 10 }
      objectives: [{ type: PodResource, podResource: { name: cpu, value: { type: Utilization, utilization: 40 } } }]
  - title: It is in {{ mode }} mode
    that: "dpa.spec.?applyPolicy.?mode.orValue(null) in (mode == 'Apply' ? [mode, null] : [mode])"
    message: Set spec.applyPolicy.mode to {{ mode }}. Without it the mode is Apply, which acts at once.
  - title: It has nothing more
    that: size(dpa.spec.objectives) == 1 && dpa.spec.?applyPolicy.?update.?strategy.orValue(null) in [null, 'Auto']
    message: Leave out any other objective, and applyPolicy.update.
