format: 1
about: An applied Application has the settings that a step tries out.
params:
  manifest: { about: The learner's file. }
  server_side: { about: Whether it must apply on the server's side., default: false }
  agent: { about: Whether it must ignore the fields of Datadog's agent., default: false }
  paths: { about: Whether it may also ignore fields by their path., default: true }
evidence:
  application: { file: { path: "{{ manifest }}", as: applied } }
let:
  rules: application.spec.?ignoreDifferences.orValue([])
checks:
  - title: "{{ manifest }} applies on the server's side"
    if: server_side
    that: "'ServerSideApply=true' in application.spec.syncPolicy.syncOptions"
    message: Add ServerSideApply=true to spec.syncPolicy.syncOptions.
  - title: "{{ manifest }} ignores the fields of datadog-cluster-agent"
    if: agent
    that: >-
      rules.exists(rule, rule.?group.orValue('') in ['apps', '*'] && rule.kind in ['Deployment', '*']
        && 'datadog-cluster-agent' in rule.?managedFieldsManagers.orValue([]))
    message: A rule for the group apps and the kind Deployment must list it under managedFieldsManagers.
  - title: "{{ manifest }} ignores no field by its path"
    if: "!paths"
    that: "!rules.exists(rule, rule.?jsonPointers.orValue([]).size() + rule.?jqPathExpressions.orValue([]).size() > 0)"
    message: Remove jsonPointers and jqPathExpressions. This step is about what holds without them.
