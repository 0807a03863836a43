format: 1
about: An Ingress has rules, and each is for one host and for a path that the task names. Whether those are right is for `routes`.
params:
  ingress: { about: Its name. }
  namespace: { about: Where it is. }
  host: { about: The host. }
  prefix: { about: A path that is taken with all below it. }
  to: { about: The name of the Service that gets those. }
  exact: { about: A path that is taken alone., default: null }
evidence:
  object: { object: { kind: "Ingress/{{ ingress }}", namespace: "{{ namespace }}" } }
let:
  rules: >-
    object.spec.?rules.orValue([]).map(rule, rule.?http.?paths.orValue([]).map(it, {'host': rule.?host.orValue('*'),
      'path': it.?path.orValue(''), 'is_exact': it.pathType == 'Exact', 'to': it.backend.?service.?name.orValue('')})).flatten()
  strays: >-
    rules.filter(it, it.host != host || !(it.path == prefix || it.path == exact
      || !it.is_exact && (it.path == prefix + '/' || exact != null && it.path == exact + '/')
      || it.path.startsWith(prefix + '/') && it.to == to))
checks:
  - id: rules
    title: Ingress/{{ ingress }} has no other rule
    why: >-
      size(rules) == 0 ? 'Ingress/' + ingress + ' has no rule with a path.'
        : size(strays) == 0 ? '' : 'Ingress/' + ingress + ' has a rule for ' + strays[0].host + strays[0].path + ', which the task does not ask for.'
    look: kubectl -n {{ namespace }} describe ingress {{ ingress }}
