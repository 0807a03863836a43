format: 1
about: No probe of this kind in a workload asks for HTTPS.
params:
  workload: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  kind: { about: Such as readiness. }
checks:
  - use: holds
    with:
      object: "{{ workload }}"
      namespace: "{{ namespace }}"
      test: "!found.spec.template.spec.containers.exists(it, it.?{{ kind }}Probe.?httpGet.?scheme.orValue('HTTP') != 'HTTP')"
      message: The {{ kind }} probe of {{ workload }} has the scheme HTTPS, and the task asks for HTTP.
