# What the history holds. The first rule that matches a request decides.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - level: None
    users: [labrun:checker, labrun:reader, system:apiserver]
  - level: None
    nonResourceURLs: ["*"]
  - level: None
    verbs: [watch]

  # All that the learner asks. A list's body can be huge, so only its outcome is kept.
  - level: Metadata
    users: [labrun:learner]
    verbs: [list]
  - level: RequestResponse
    users: [labrun:learner]

  # Requests made with the token of a ServiceAccount outside kube-system are a learner's or a Pod's.
  - level: None
    userGroups: [system:serviceaccounts:kube-system, system:serviceaccounts:local-path-storage]
    verbs: [get, list]
  - level: Metadata
    userGroups: [system:serviceaccounts]
    verbs: [list]
  - level: RequestResponse
    userGroups: [system:serviceaccounts]
    verbs: [get]
  - level: RequestResponse
    userGroups: [system:serviceaccounts]
    resources:
      - { group: authorization.k8s.io, resources: [selfsubjectaccessreviews, selfsubjectrulesreviews] }
      - { group: authentication.k8s.io, resources: [selfsubjectreviews] }

  # The API server drops an event after an hour. The stand-in autoscalers say each thing once, so theirs can be kept.
  - level: RequestResponse
    users: [labrun:vpa, labrun:node-pools]
    verbs: [create]

  # Heartbeats and samples would make the history grow while nothing changes.
  - level: None
    resources:
      - { group: "", resources: [events, nodes/status, endpoints, serviceaccounts/token] }
      - { group: events.k8s.io }
      - { group: coordination.k8s.io }
      - { group: metrics.k8s.io }
      - { group: authentication.k8s.io }
      - { group: authorization.k8s.io }
  - level: RequestResponse
    verbs: [create, update, patch, delete, deletecollection]
