format: 1
about: A Service selects no Pod but those of some Deployments.
params:
  service: { about: The Service's name. }
  deployments: { about: The Deployments' names. }
  namespace: { about: Where they are. }
evidence:
  front: { object: { kind: "Service/{{ service }}", namespace: "{{ namespace }}" } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
let:
  # A Deployment's ReplicaSet is named after it and the hash of its template.
  strays: >-
    pods.filter(pod, !has(pod.metadata.deletionTimestamp) && includes(pod.metadata.?labels.orValue({}), front.spec.?selector.orValue({}))
      && !pod.metadata.?ownerReferences.orValue([]).exists(owner,
        deployments.exists(name, owner.name == name + '-' + pod.metadata.labels[?'pod-template-hash'].orValue(''))))
checks:
  - id: selector
    title: Service/{{ service }} selects no other Pod
    that: size(strays) == 0
    message: Its selector also matches a Pod that belongs to neither Deployment.
    show: { it selects: "strays.map(pod, pod.metadata.name)" }
    look: kubectl -n {{ namespace }} get pods --show-labels
