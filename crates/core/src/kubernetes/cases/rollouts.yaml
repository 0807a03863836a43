- objects:
    - { kind: Deployment, metadata: { name: up, generation: 2 }, spec: { replicas: 3 }, status: &up { observedGeneration: 2, replicas: 3, updatedReplicas: 3, readyReplicas: 3 } }
    - { kind: Deployment, metadata: { name: unseen, generation: 3 }, spec: { replicas: 3 }, status: *up }
    - { kind: Deployment, metadata: { name: zero }, spec: { replicas: 0 }, status: {} }
    - { kind: Deployment, metadata: { name: stalled }, spec: { replicas: 3 }, status: { replicas: 4, updatedReplicas: 1, readyReplicas: 3 } }
    - { kind: Deployment, metadata: { name: paused }, spec: { replicas: 1, paused: true }, status: { replicas: 1, readyReplicas: 1 } }
    - kind: Deployment
      metadata: { name: refused }
      spec: { replicas: 1 }
      status: { conditions: [{ type: ReplicaFailure, status: "True", reason: FailedCreate, message: exceeded quota }] }
    - { kind: StatefulSet, metadata: { name: db }, spec: { replicas: 3 }, status: { replicas: 3, updatedReplicas: 3, readyReplicas: 2 } }
    - { kind: DaemonSet, metadata: { name: agent }, status: { desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2 } }
    - { kind: DaemonSet, metadata: { name: nowhere }, status: { desiredNumberScheduled: 0 } }
    - { kind: ReplicaSet, metadata: { name: rs }, spec: { replicas: 1, template: { spec: { containers: [{ image: new }] } } }, status: { replicas: 1, readyReplicas: 1 } }
    - { kind: Job, metadata: { name: job } }
    - kind: Pod
      metadata: { name: rs-x, ownerReferences: [{ kind: ReplicaSet, name: rs, controller: true }] }
      spec: { nodeName: a, containers: [{ image: old }] }
      status: { phase: Running, conditions: [{ type: Ready, status: "True" }] }
    - kind: Pod
      metadata: { name: stalled-h-x, labels: { pod-template-hash: h }, ownerReferences: [{ kind: ReplicaSet, name: stalled-h, controller: true }] }
      spec: { nodeName: a }
      status: { containerStatuses: [{ name: app, state: { waiting: { reason: ImagePullBackOff } } }] }
    - kind: Pod
      metadata: { name: db-2, ownerReferences: [{ kind: StatefulSet, name: db, controller: true }] }
      status: { conditions: [{ type: PodScheduled, status: "False", reason: Unschedulable, message: Insufficient cpu. }] }
    - kind: Pod
      metadata: { name: crashing }
      spec: { nodeName: a }
      status:
        initContainerStatuses: [{ name: first, state: { terminated: { exitCode: 0 } } }]
        containerStatuses: [{ name: app, state: { waiting: { reason: CrashLoopBackOff } }, lastState: { terminated: { exitCode: 137, reason: OOMKilled } } }]
    - { kind: Pod, metadata: { name: probed }, spec: { nodeName: a }, status: { containerStatuses: [{ name: app, state: { running: {} } }] } }
  cases:
    - [ready, { workload: Deployment/up }, passes]
    - [ready, { workload: Deployment/up, replicas: "3" }, passes]
    - [ready, { workload: Deployment/up, replicas: 2 }, "wants is 3, and the task asks for 2"]
    - [ready, { workload: Deployment/up, at_least: 4 }, at least 4]
    - [ready, { workload: Deployment/up, namespace: other }, There is no up]
    - [ready, { workload: Deployment/unseen }, has not yet acted]
    - [ready, { workload: Deployment/zero }, scaled to 0]
    - [ready, { workload: Deployment/stalled }, "older template. In Pod/stalled-h-x, the container app is waiting (ImagePullBackOff)."]
    - [ready, { workload: Deployment/stalled, at_least: 1 }, older template]
    - [ready, { workload: Deployment/paused }, It is paused]
    - [ready, { workload: Deployment/refused }, exceeded quota]
    - [ready, { workload: StatefulSet/db }, "2 of 3 Pods Ready. Pod/db-2 has no node (Unschedulable: Insufficient cpu)."]
    - [ready, { workload: StatefulSet/db, at_least: 2 }, passes]
    - [ready, { workload: DaemonSet/agent }, passes]
    - [ready, { workload: DaemonSet/nowhere }, No node fits]
    - [ready, { workload: ReplicaSet/rs }, older image]
    - [ready, { workload: Pod/rs-x }, passes]
    - [ready, { workload: Pod/crashing }, "app is in CrashLoopBackOff, and last exited with code 137 (OOMKilled)"]
    - [ready, { workload: Pod/probed }, readiness probe]
    - [ready, { workload: Job/job }, "lab: use the check `job`"]

# It is made with 1, updated to 2, given 3, which stalls, and undone.
- states:
    - &one { template: &t1 { metadata: {}, spec: { containers: [{ name: app, image: "app:1" }] } }, replicas: 1, generation: 1, status: &done { observedGeneration: 9, replicas: 1, updatedReplicas: 1, readyReplicas: 1 } }
    - &two { template: &t2 { metadata: {}, spec: { containers: [{ name: app, image: "app:2" }] } }, replicas: 1, generation: 2, status: *done, cause: second }
    - &three { template: &t3 { metadata: {}, spec: { containers: [{ name: app, image: "app:3" }] } }, replicas: 1, generation: 3, status: &stalled { observedGeneration: 9, replicas: 2, updatedReplicas: 1, readyReplicas: 1 } }
    - { template: *t2, replicas: 1, generation: 4, status: *done, write: { verb: patch, manager: kubectl, uri: /web } }
  cases:
    - [rolled-out, { workload: Deployment/web, image: "docker.io/library/app:1" }, passes]
    - [rolled-out, { workload: Deployment/web, image: "app:2", from: "app:1", container: app, now: true }, passes]
    - [rolled-out, { workload: Deployment/web, image: "app:1", now: true }, "no longer is. It now has app:2"]
    - [rolled-out, { workload: Deployment/web, image: "app:2", container: web }, no container web]
    - [rolled-out, { workload: Deployment/web, image: "app:3" }, changed again before]
    - [rolled-out, { workload: Deployment/web, image: app }, "never had the image app. It now has app:2"]
    - [rolled-out, { workload: Deployment/web, replicas: 2 }, "was 1, and the task asks for 2"]
    - [rolled-out, { workload: Pod/web }, "lab: only a Deployment"]
    - [rolled-back, { workload: Deployment/web, from: "app:3", undo: true }, passes]
    - [rolled-back, { workload: Deployment/web, from: "app:3", to: "app:1" }, "not the one that it had before with app:1"]
    - [rolled-back, { workload: Deployment/web, from: "app:4" }, never had]
    - [rollout-history, { workload: Deployment/web, images: ["app:1", "app:3", "app:2"], revisions: 3 }, passes]
    - [rollout-history, { workload: Deployment/web, images: ["app:2"], cause: second }, passes]
    - [rollout-history, { workload: Deployment/web, images: ["app:3"], cause: second }, "was not set while it had app:3"]
    - [rollout-history, { workload: Deployment/web, images: ["app:2", "app:1"] }, in that order]
    - [rollout-history, { workload: Deployment/web, revisions: 4 }, it has had 3]
- states: [*one, *two, *three]
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:3" }, has not finished its rollout]
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, still has the image]
# The status is still that of the template before.
- states: [*one, { template: *t2, replicas: 1, generation: 10, status: *done }]
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:2" }, has not yet acted]
# It goes back by `set image`, after a restart.
- states:
    - *two
    - *three
    - template: { metadata: { annotations: { kubectl.kubernetes.io/restartedAt: now } }, spec: { containers: [{ image: "app:2", name: app }] } }
      replicas: 1
      status: *done
      write: { verb: patch, manager: kubectl-set }
  cases:
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, passes]
    - [rolled-back, { workload: Deployment/web, from: "app:3", undo: true }, not by `kubectl rollout undo`]
# It goes back too far.
- states: [*one, *two, *three, *one]
  cases:
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, not the one that it had before]
    - [rolled-back, { workload: Deployment/web, from: "app:3", to: "app:1" }, passes]
# A slip that never ran lies between.
- states: [*one, { template: *t2, replicas: 1, status: *stalled }, *three, *one]
  cases:
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, passes]
- states: [*two, *three, { template: *t2, replicas: 1, status: *stalled }]
  cases:
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, has not finished its rollout]
# It keeps the right image, and is scaled or replaced.
- states: [*one, *two, { template: *t2, replicas: 3, generation: 3, status: *done }]
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:2", replicas: 1, now: true }, "replicas is now 3, and the task asks for 1"]
- states: [*one, *two, { template: null }, *two]
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:2", from: "app:1", now: true }, "no longer is. It was deleted and made anew"]
# It is deleted and made anew.
- states: [*two, *three, { template: null }, *two]
  cases:
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, Making it anew]
    - [rolled-out, { workload: Deployment/web, image: "app:2", from: "app:3" }, Making it anew]
- cases:
    - [rolled-out, { workload: Deployment/web }, There has been no Deployment/web]
