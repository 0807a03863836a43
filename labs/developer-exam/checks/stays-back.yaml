format: 1
about: If a Deployment went back to the Pods that the lab once gave it with this image, it still has them.
params:
  workload: { about: Such as Deployment/web. }
  namespace: { about: Where it is. }
  image: { about: The image. }
evidence:
  changes: { timeline: { resource: "{{ workload }}", namespace: "{{ namespace }}", fields: { pod: spec.template.spec } } }
let:
  pods: changes.filter(change, change.now.pod != null)
  goal: pods.filter(change, change.by == 'lab' && change.now.pod.containers[0].image == image)[0].now.pod
checks:
  - id: template
    title: "{{ workload }} still has the Pod template that it went back to"
    that: "!pods.exists(change, change.by != 'lab' && change.now.pod == goal) || alike(pods.reverse()[0].now.pod, goal)"
    message: "{{ workload }} went back to the right revision, but its Pod template was changed again after that."
    look: kubectl -n {{ namespace }} rollout history {{ workload }}
