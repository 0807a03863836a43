format: 1
about: An Application ignores the fields of Datadog's agent, and perhaps no field by its path.
params:
  manifest: { about: The learner's file. }
  paths: { about: Whether it may also ignore fields by their path., default: true }
evidence:
  application: { file: { path: "{{ manifest }}", as: yaml } }
let:
  rules: "[application.spec.?ignoreDifferences.orValue([])].flatten().filter(rule, rule != null)"
checks:
  - title: "{{ manifest }} ignores the fields of datadog-cluster-agent"
    that: >-
      rules.exists(rule, includes(rule, {'managedFieldsManagers': ['datadog-cluster-agent']})
        && 'apps'.matches('^' + rule.group.replace('*', '.*') + '$') && 'Deployment'.matches('^' + rule.kind.replace('*', '.*') + '$')
        && rule.?name.orValue('') in [null, '', 'api'] && rule[?'namespace'].orValue('') in [null, '', '{{ namespace }}'])
    message: A rule that covers the Deployment api, in the group apps, must list datadog-cluster-agent under managedFieldsManagers.
  - title: "{{ manifest }} ignores no field by its path"
    if: "!paths"
    that: "!rules.exists(rule, [rule.?jsonPointers.orValue([]), rule.?jqPathExpressions.orValue([])].exists(list, !(list in [null, []])))"
    message: Remove jsonPointers and jqPathExpressions. This step is about what holds without them.
