# Only a finalizer still holds these.
- objects:
    - { kind: Deployment, metadata: &going { name: going, deletionTimestamp: now }, spec: { template: { spec: { containers: [{ env: [{ name: A }] }] } } } }
    - { kind: Service, metadata: *going, spec: { selector: { app: web }, ports: [{ port: 80 }] } }
    - { kind: Ingress, metadata: *going, spec: { defaultBackend: &backend { service: { name: going, port: { number: 80 } } } } }
    - { kind: Ingress, metadata: { name: stays }, spec: { defaultBackend: *backend } }
    - { kind: CronJob, metadata: *going, spec: { schedule: "@daily" } }
    - { kind: PersistentVolumeClaim, metadata: *going, status: { phase: Bound } }
    - { kind: Job, metadata: *going, status: { conditions: &complete [{ type: Complete, status: "True" }] } }
    - { kind: Pod, metadata: { name: client } }
  states: [{ spec: {} }, { spec: null, write: { by: learner } }]
  cases:
    - [ready, { workload: Deployment/going }, is being deleted]
    - [gets-env, { workload: Deployment/going, name: A }, is being deleted]
    - [service, { name: going }, is being deleted]
    - [endpoints, { service: going }, is being deleted]
    - [reaches, { from: Pod/client, to: Service/going, port: 80 }, is being deleted]
    - [routes, { ingress: going, to: Service/going }, Ingress/going is being deleted]
    - [routes, { ingress: stays, to: Service/going }, Service/going is being deleted]
    - [cronjob, { name: going }, is being deleted]
    - [claim, { name: going }, is being deleted]
    - [job, { name: going }, has been deleted]

# Statuses that were written by hand.
- objects:
    - &forged { kind: Pod, metadata: { name: forged, uid: f, labels: { app: forged } }, status: &up { phase: Running, conditions: [{ type: Ready, status: "True" }] } }
    - &gated { kind: Pod, metadata: { name: gated, uid: g }, status: *up }
    - &patched { kind: Pod, metadata: { name: patched, uid: p }, status: *up }
    - { kind: Pod, metadata: { name: anew, uid: second }, status: *up }
    - { kind: Pod, metadata: { name: half }, spec: { nodeName: a }, status: { conditions: [{ type: Ready, status: "True" }], containerStatuses: [{ name: app, state: { waiting: { reason: ErrImagePull } } }] } }
    - { kind: Service, metadata: { name: forged }, spec: { selector: { app: forged }, ports: [{ port: 80 }] } }
    - { kind: PersistentVolumeClaim, metadata: { name: data }, spec: {}, status: { phase: Bound } }
  writes:
    - { resource: pods, request: { status: { containerStatuses: [] } }, response: *forged }
    - { resource: pods, request: { status: { conditions: [{ type: Ready, status: "False" }, { type: a/b, status: "True" }] } }, response: *gated }
    - { resource: pods, request: [{ op: add, path: /status/conditions/- }], response: *gated }
    - { resource: pods, request: [{ op: replace, path: /status/containerStatuses/0/ready }], response: *patched }
    - { resource: pods, request: { status: { phase: Running } }, response: { kind: Pod, metadata: { name: anew, uid: first } } }
  cases:
    - [ready, { workload: Pod/forged }, The status of Pod/forged was written by hand]
    - [ready, { workload: Pod/patched }, written by hand]
    - [ready, { workload: Pod/gated }, passes]
    - [ready, { workload: Pod/anew }, passes]
    - [ready, { workload: Pod/half }, ErrImagePull]
    - [endpoints, { service: forged }, written by hand]
    - [reaches, { from: Pod/gated, to: Service/forged, port: 80 }, written by hand]
    - [claim, { name: data }, has no volume]
- objects: [&job { kind: Job, metadata: { name: report, uid: j }, status: { conditions: *complete } }]
  states: [{ uid: j, spec: {} }]
  writes: [&job_write { resource: jobs, request: {}, response: *job }]
  cases:
    - [job, { name: report }, The status of Job/report was written by hand]
- objects: [*job]
  states: [{ uid: j, spec: {} }]
  writes: [&pod_write { resource: pods, request: { status: { phase: Succeeded } }, response: { kind: Pod, metadata: { name: report-x, ownerReferences: [{ uid: j }] } } }]
  cases:
    - [job, { name: report }, The status of Pod/report-x was written by hand]
- objects: [*job]
  states: [{ uid: anew, spec: {} }]
  writes: [*job_write, *pod_write]
  cases:
    - [job, { name: report }, passes]
- states:
    - { template: &one { spec: { containers: [{ name: app, image: "app:1" }] } }, replicas: 1, status: &done { replicas: 1, updatedReplicas: 1, readyReplicas: 1 }, write: { by: learner, subresource: status } }
    - { template: *one, replicas: 1, status: { replicas: 1, updatedReplicas: 1 } }
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:1" }, has 0 of 1 Pods Ready]

# The Pod was called Ready for a moment, and has gone.
- states: [{ template: *one, replicas: 1, generation: 0, status: {} }, { template: *one, replicas: 1, generation: 1, status: { <<: *done, observedGeneration: 1 } }]
  writes:
    - &called_ready
      resource: pods
      "n": 1
      request: { status: { conditions: [{ type: Ready, status: "True" }] } }
      response: { metadata: { labels: { pod-template-hash: h }, ownerReferences: [{ kind: ReplicaSet, name: web-h, controller: true }] } }
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:1" }, so that rollout shows nothing]
    - [rolled-out, { workload: Deployment/web, from: "app:1" }, was not updated from]

# Going back to its template uses that Pod again. A template that is new since then cannot.
- states:
    - &stuck { template: *one, replicas: 1, status: {} }
    - { template: { spec: { containers: [{ name: app, image: "app:3" }] } }, replicas: 1, status: {} }
    - &complete_one { template: *one, replicas: 1, status: *done }
    - { template: { spec: { containers: [{ name: app, image: "app:4" }] } }, replicas: 1, status: *done }
  writes: [*called_ready]
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:1" }, so that rollout shows nothing]
    - [rolled-back, { workload: Deployment/web, from: "app:3" }, so that rollout shows nothing]
    - [rolled-out, { workload: Deployment/web, image: "app:4" }, passes]
# It was complete before the write.
- states: [*complete_one, *stuck]
  writes: [*called_ready]
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:1" }, passes]

# The Pod was mended, and not its template. A container that admission adds does not matter.
- objects:
    - { kind: StatefulSet, metadata: { name: edited }, spec: { template: *one }, status: *done }
    - { kind: Pod, metadata: { name: edited-0, ownerReferences: [{ kind: StatefulSet, name: edited, controller: true }] }, spec: { containers: [{ name: app, image: "app:2" }] }, status: *up }
    - { kind: StatefulSet, metadata: { name: meshed }, spec: { template: *one }, status: *done }
    - kind: Pod
      metadata: { name: meshed-0, ownerReferences: [{ kind: StatefulSet, name: meshed, controller: true }] }
      spec: { containers: [{ name: proxy, image: proxy }, { name: app, image: "docker.io/app:1" }] }
      status: *up
  cases:
    - [ready, { workload: StatefulSet/edited }, is not that of its template]
    - [ready, { workload: StatefulSet/meshed }, passes]

# The new image is in one more container, or in one with a new name.
- states:
    - &first { template: *one, replicas: 1, status: *done }
    - { template: { spec: { containers: [{ name: app, image: "app:1" }, { name: more, image: "app:2" }] } }, replicas: 1, status: *done }
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:2", from: "app:1" }, "in another container, and has kept app:1"]
- states:
    - *first
    - template: &two { metadata: { annotations: { kubernetes.io/change-cause: second } }, spec: { containers: [{ name: web, image: "app:2" }] } }
      replicas: 1
      status: *done
  cases:
    - [rolled-out, { workload: Deployment/web, image: "app:2", from: "app:1" }, passes]
    - [rollout-history, { workload: Deployment/web, images: ["app:2"], cause: second }, passes]
# The change was made and taken back during a pause.
- states: [*first, { template: *two, replicas: 1, paused: true }, { template: *one, replicas: 1, paused: true }, *first]
  cases:
    - [rolled-back, { workload: Deployment/web, from: "app:2" }, only while it was paused]
    - [rollout-history, { workload: Deployment/web, revisions: 2 }, it has had 1]
    - [rollout-history, { workload: Deployment/web, images: ["app:2"] }, in that order]

# The table knows better than a containerPort.
- images:
    "web:old": { listens: { 81: [/] } }
    "web:*": { listens: { 8080: [/] }, commands: { "*--port 9000": { listens: { 9000: [/] } } } }
    "*": {}
  objects:
    - { kind: Pod, metadata: { name: bare, labels: { app: bare } }, spec: { containers: [{ image: "web:1" }] }, status: *up }
    - { kind: Pod, metadata: { name: lying }, spec: { containers: [{ image: "web:1", ports: [{ containerPort: 80 }] }] }, status: *up }
    - { kind: Pod, metadata: { name: old }, spec: { containers: [{ image: "web:old" }] }, status: *up }
    - { kind: Pod, metadata: { name: moved }, spec: { containers: [{ image: "web:1", args: [--port, "9000"] }] }, status: *up }
    - { kind: Pod, metadata: { name: other }, spec: { containers: [{ image: other, ports: [{ containerPort: 80 }] }] }, status: *up }
    - { kind: Service, metadata: { name: bare }, spec: { selector: { app: bare }, ports: [{ port: 80 }, { port: 81, targetPort: 8080 }] } }
  cases:
    - [reaches, { from: Pod/other, to: Service/bare, port: 80 }, "listens on: 8080"]
    - [blocked, { from: Pod/other, to: Service/bare, port: 80 }, "listens on: 8080"]
    - [reaches, { from: Pod/other, to: Service/bare, port: 81 }, passes]
    - [reaches, { from: Pod/other, to: Pod/lying, port: 80 }, "listens on: 8080"]
    - [reaches, { from: Pod/other, to: Pod/lying, port: 8080 }, passes]
    - [reaches, { from: Pod/other, to: Pod/old, port: 81 }, passes]
    - [reaches, { from: Pod/other, to: Pod/moved, port: 9000 }, passes]
    - [reaches, { from: Pod/bare, to: Pod/other, port: 81 }, "declares: 80"]

# publishNotReadyAddresses makes a slice call every Pod ready.
- objects:
    - { kind: Service, metadata: { name: eager }, spec: { publishNotReadyAddresses: true, selector: { app: web } } }
    - { kind: Pod, metadata: { name: web, labels: { app: web } }, spec: { nodeName: a }, status: { containerStatuses: [{ state: { running: {} } }] } }
    - kind: EndpointSlice
      metadata: { name: eager, labels: { endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io } }
      endpoints: [{ targetRef: { name: web }, conditions: { ready: true } }]
  cases:
    - [endpoints, { service: eager }, readiness probe]

- objects:
    - { kind: Node, metadata: { name: a, labels: { disk: ssd } } }
    - { kind: Node, metadata: { name: b, labels: { disk: hdd } }, spec: { taints: [{ key: mine, effect: NoSchedule }] } }
    - { kind: Node, metadata: { name: control, labels: { role: control } }, spec: { taints: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }] } }
    - { kind: Pod, metadata: { name: free }, spec: {} }
    - kind: Pod
      metadata: { name: unless }
      spec: { affinity: &unless { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [{ key: disk, operator: NotIn, values: [hdd] }] }] } } } }
    - { kind: Pod, metadata: { name: tolerant }, spec: { affinity: *unless, tolerations: [{ operator: Exists }] } }
  cases:
    - [placement, { workload: Pod/unless, only_on: { disk: ssd } }, passes]
    - [placement, { workload: Pod/tolerant, only_on: { disk: ssd } }, let it run on control]
    - [placement, { workload: Pod/free, only_on: { disk: ssd } }, let it run on b]

- objects:
    - kind: Pod
      metadata: { name: p }
      spec:
        securityContext: { seccompProfile: { type: RuntimeDefault } }
        containers:
          - { name: a, livenessProbe: { exec: { command: [cat, /etc/hostname] } }, readinessProbe: { exec: { command: [sh, -c, "cat /up||true"] } } }
          - { name: b, livenessProbe: { exec: { command: [sh, -c, "echo ok > /dev/null && exit 0"] } }, readinessProbe: { exec: { command: [ls, -l, /] } } }
          - { name: c, livenessProbe: { exec: { command: [sh, -c, "test -f /up && echo ok"] } }, readinessProbe: { exec: { command: [sh, -c, "cat /up || exit 1"] } } }
          - { name: d, livenessProbe: { httpGet: { port: 80 }, failureThreshold: 100 }, startupProbe: { httpGet: { port: 80 }, failureThreshold: 100 } }
          - { name: e, livenessProbe: { httpGet: { port: 80, host: localhost } }, securityContext: { privileged: true } }
          - { name: f, livenessProbe: { exec: { command: [sh, -c, "echo checking\ncat /up\n"] } }, readinessProbe: { exec: { command: [sh, -c, "cat /up\ntrue\n"] } } }
    - { kind: Pod, metadata: { name: host }, spec: { hostNetwork: true, containers: [{ livenessProbe: { httpGet: { port: 80, host: 127.0.0.1 } } }] } }
  cases:
    - [probe, { workload: Pod/p, container: a, kind: liveness }, cannot fail]
    - [probe, { workload: Pod/p, container: a, kind: readiness }, cannot fail]
    - [probe, { workload: Pod/p, container: b, kind: liveness }, cannot fail]
    - [probe, { workload: Pod/p, container: b, kind: readiness }, cannot fail]
    - [probe, { workload: Pod/p, container: c, kind: liveness }, passes]
    - [probe, { workload: Pod/p, container: c, kind: readiness }, passes]
    - [probe, { workload: Pod/p, container: d, kind: liveness }, over 15 minutes]
    - [probe, { workload: Pod/p, container: d, kind: startup }, passes]
    - [probe, { workload: Pod/p, container: e, kind: liveness }, from the node]
    - [probe, { workload: Pod/p, container: f, kind: liveness }, passes]
    - [probe, { workload: Pod/p, container: f, kind: readiness }, cannot fail]
    - [probe, { workload: Pod/host, kind: liveness }, passes]
    - [security-context, { workload: Pod/p, container: e, seccomp_profile: RuntimeDefault }, no seccomp profile]
