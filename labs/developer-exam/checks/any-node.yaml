format: 1
about: No rule of a workload's would keep it off a node that joins later. It may ask for the operating system, which every node here shares.
params:
  workload: { about: Such as DaemonSet/agent. }
  namespace: { about: Where it is. }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
let:
  pod: object.spec.template.spec
  system: "['kubernetes.io/os', 'beta.kubernetes.io/os']"
  terms: pod.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
checks:
  - id: rules
    title: "{{ workload }} would run on a node that joins later"
    that: >-
      !has(pod.nodeName) && !pod.?nodeSelector.orValue({}).exists(key, !(key in system))
        && (size(terms) == 0 || terms.exists(term, !has(term.matchFields) && has(term.matchExpressions)
          && !term.matchExpressions.exists(it, !(it.key in system || it.key == 'kubernetes.io/hostname' && it.operator == 'Exists'))))
    message: "{{ workload }} has a nodeName, a nodeSelector or a required node affinity that a node which joins later need not match."
    look: kubectl -n {{ namespace }} get {{ workload }} -o yaml
