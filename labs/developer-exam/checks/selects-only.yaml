format: 1
about: A Service selects no Pod but those of some Deployments.
params:
  service: { about: The Service's name. }
  deployments: { about: The Deployments' names. }
  namespace: { about: Where they are. }
  port: { about: "One of its ports. If that leads to a name, the Deployments must agree on its number." }
evidence:
  workloads: { object: { kind: Deployment, namespace: "{{ namespace }}" } }
  front: { object: { kind: "Service/{{ service }}", namespace: "{{ namespace }}" } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
let:
  # A Deployment's ReplicaSet is named after it and the hash of its template.
  strays: >-
    pods.filter(pod, !has(pod.metadata.deletionTimestamp) && includes(pod.metadata.?labels.orValue({}), front.spec.?selector.orValue({}))
      && !pod.metadata.?ownerReferences.orValue([]).exists(owner,
        deployments.exists(name, owner.name == name + '-' + pod.metadata.labels[?'pod-template-hash'].orValue(''))))
  targets: front.spec.?ports.orValue([]).filter(it, it.port == port && type(it.targetPort) == string).map(it, it.targetPort)
  numbers: >-
    workloads.filter(it, it.metadata.name in deployments).map(workload, workload.spec.template.spec.containers
      .map(it, it.?ports.orValue([])).flatten().filter(it, it.?name.orValue('') in targets).map(it, it.containerPort))
checks:
  - id: named-port
    title: Service/{{ service }} leads to the same port of each Deployment
    that: "!numbers.exists(it, it != numbers[0])"
    message: The targetPort of Service/{{ service }} is a name, and the Deployments do not all give that name to the same port.
    look: kubectl -n {{ namespace }} describe service {{ service }}
  - id: selector
    title: Service/{{ service }} selects no other Pod
    that: size(strays) == 0
    message: The selector of Service/{{ service }} also matches a Pod that belongs to neither Deployment.
    show: { it selects: "strays.map(pod, pod.metadata.name)" }
    look: kubectl -n {{ namespace }} get pods --show-labels
