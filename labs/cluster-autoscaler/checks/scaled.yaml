format: 1
about: The learner has scaled a Deployment to this many replicas.
params:
  workload: { about: The Deployment's name. }
  replicas: { about: The number of replicas. }
evidence:
  writes: { history: { resource: deployments.apps, name: "{{ workload }}", subresource: "*", verbs: [write] } }
checks:
  - title: "{{ workload }} was scaled to {{ replicas }}"
    that: writes.exists(e, e.ok && e.response.?spec.?replicas.orValue(0) == replicas)
    message: The history has no such write of yours.
    look: kubectl scale deployment {{ workload }} --replicas={{ replicas }}
