# The second 100 is 1970-01-01T00:01:40Z.
- objects:
    - { kind: Pod, metadata: { name: crashing, labels: { app: crashing } }, spec: &node { nodeName: a }, status: &crashing { containerStatuses: [{ state: { waiting: { reason: CrashLoopBackOff } } }] } }
    - { kind: Pod, metadata: { name: unseen }, spec: *node, status: {} }
    - { kind: Pod, metadata: { name: ended }, spec: *node, status: { phase: Succeeded } }
    - { kind: Pod, metadata: { name: large }, status: { conditions: [{ type: PodScheduled, status: "False", message: Insufficient cpu }] } }
    - { kind: Pod, metadata: { name: unbound }, status: { conditions: [{ type: PodScheduled, status: "False", message: pod has unbound immediate PersistentVolumeClaims }] } }
    - kind: Pod
      metadata: { name: slow, labels: { app: slow } }
      spec: &probed
        nodeName: a
        containers: [{ startupProbe: { periodSeconds: 2, failureThreshold: 10 }, readinessProbe: { initialDelaySeconds: 5, periodSeconds: 1, successThreshold: 2 } }]
      status: { containerStatuses: [{ state: &running { running: { startedAt: "1970-01-01T00:01:40Z" } } }] }
    - { kind: Pod, metadata: { name: killed }, spec: *probed, status: { containerStatuses: [{ state: *running, lastState: { terminated: { exitCode: 137, reason: Error } } }] } }
    - { kind: StatefulSet, metadata: { name: db }, spec: { replicas: 1 }, status: { replicas: 1, updateRevision: new } }
    - { kind: Pod, metadata: { name: db-0, labels: { controller-revision-hash: old }, ownerReferences: [{ kind: StatefulSet, name: db, controller: true }] }, spec: *node, status: *crashing }
    - { kind: Deployment, metadata: { name: changed, generation: 2 }, spec: { replicas: 1 }, status: { observedGeneration: 1 } }
    - { kind: Deployment, metadata: { name: warming }, spec: { replicas: 2 }, status: { replicas: 3, updatedReplicas: 1, readyReplicas: 1 } }
    - { kind: Deployment, metadata: { name: empty }, spec: { replicas: 1 }, status: {} }
    - { kind: Deployment, metadata: { name: zero }, spec: { replicas: 0 }, status: {} }
    - kind: Deployment
      metadata: { name: refused }
      spec: { replicas: 1 }
      status: { conditions: [{ type: ReplicaFailure, status: "True", message: 'serviceaccount "a" not found' }] }
    - kind: Deployment
      metadata: { name: mended }
      spec: { replicas: 1 }
      status: { conditions: [{ type: ReplicaFailure, status: "True", message: 'serviceaccount "a" not found', lastTransitionTime: "1" }] }
    - kind: Pod
      metadata: { name: mended-h-x, creationTimestamp: "2", labels: { pod-template-hash: h }, ownerReferences: [{ kind: ReplicaSet, name: mended-h, controller: true }] }
      spec: *probed
      status: { containerStatuses: [{ state: *running }] }
    - { kind: Job, metadata: { name: half } }
    - { kind: Pod, metadata: { name: half-x, ownerReferences: [{ kind: Job, name: half, controller: true }] }, status: { containerStatuses: [{ ready: true, state: *running }] } }
    - { kind: Service, metadata: { name: crashing }, spec: { selector: { app: crashing }, ports: [{ port: 80 }] } }
    - { kind: Service, metadata: { name: slow }, spec: { selector: { app: slow }, ports: [{ port: 80 }] } }
    - { kind: Service, metadata: { name: lost }, spec: { selector: { app: lost }, ports: [{ port: 80 }] } }
    - { kind: PersistentVolumeClaim, metadata: { name: data }, spec: {} }
    - { kind: Job, metadata: { name: failed }, status: { conditions: [{ type: Failed, status: "True" }] } }
    - { kind: Job, metadata: { name: between } }
    - { kind: Job, metadata: { name: busy } }
    - { kind: Pod, metadata: { name: busy-x, ownerReferences: [{ kind: Job, name: busy, controller: true }] }, status: { conditions: [{ type: Ready, status: "True" }] } }
  cases:
    - [ready, { workload: Pod/crashing }, "[stalled]"]
    - [ready, { workload: Pod/ended }, "[stalled]"]
    - [ready, { workload: Pod/large }, "[stalled]"]
    - [ready, { workload: Pod/killed }, "[stalled]"]
    - [ready, { workload: Pod/absent }, "[stalled]"]
    - [ready, { workload: Pod/db-1 }, "[late for *]"]
    - [ready, { workload: Pod/unseen }, "[late for *]"]
    - [ready, { workload: Pod/unbound }, "[late for persistentvolumes storageclasses]"]
    - [ready, { workload: Pod/slow }, "[starting from 127]"]
    - [ready, { workload: StatefulSet/db }, "so delete it. [stalled]"]
    - [ready, { workload: Deployment/changed }, "[under way]"]
    - [ready, { workload: Deployment/warming }, "[under way]"]
    - [ready, { workload: Deployment/empty }, "[late for *]"]
    - [ready, { workload: Deployment/zero }, "[stalled]"]
    - [ready, { workload: Deployment/refused }, "[late for serviceaccounts]"]
    - [endpoints, { service: crashing }, "[stalled]"]
    - [endpoints, { service: lost }, "[late for *]"]
    - [ready, { workload: Deployment/mended }, "readiness probe. [starting from 127]"]
    - [job, { name: half }, "[under way]"]
    - [endpoints, { service: slow }, "[starting from 127]"]
    - [reaches, { from: Pod/large, to: Service/crashing, port: 80 }, "[stalled]"]
    - [reaches, { from: Pod/large, to: Service/slow, port: 80 }, "[starting from 127]"]
    - [reaches, { from: Pod/large, to: Service/slow, port: 81 }, "[stalled]"]
    - [claim, { name: data }, "[late for persistentvolumes storageclasses]"]
    - [job, { name: failed }, "[stalled]"]
    - [job, { name: between }, "[late for *]"]
    - [job, { name: busy }, "[under way]"]
- states:
    - { template: { spec: { containers: [{ image: one }] } }, replicas: 1, generation: 1, status: {} }
    - { template: { spec: { containers: [{ image: two }] } }, replicas: 1, generation: 2, status: {} }
  cases:
    - [rolled-out, { workload: Deployment/web, image: one }, "[stalled]"]
    - [rolled-out, { workload: Deployment/web, image: two }, "[under way]"]
