format: 1
about: An Application ignores the fields of Datadog's agent.
params:
  manifest: { about: The file. }
  paths: { about: Whether it may name paths too., default: false }
evidence:
  app: { file: { path: "{{ manifest }}", as: yaml } }
checks:
  - title: The agent's fields are ignored
    that: >-
      app.spec.ignoreDifferences.exists(rule, 'datadog-cluster-agent' in rule.managedFieldsManagers && glob(rule.group, 'apps') && glob(rule.kind, 'Deployment')
        && rule.?name.orValue('') in [null, '', 'api'] && rule[?'namespace'].orValue('') in [null, '', 'payments'])
    message: A rule for the Deployment api, in the group apps, must list datadog-cluster-agent under managedFieldsManagers.
  - title: No field is ignored by its path
    if: "!paths"
    that: app.spec.ignoreDifferences.all(rule, ['jsonPointers', 'jqPathExpressions'].all(key, rule[?key].orValue([]) in [null, []]))
    message: Remove jsonPointers and jqPathExpressions.
