- objects:
    - { kind: Node, metadata: { name: a, labels: { disk: ssd, cores: "8", os: linux, kubernetes.io/hostname: a } } }
    - { kind: Node, metadata: { name: b, labels: { disk: hdd, cores: "2", os: linux, kubernetes.io/hostname: b } } }
    - &free { kind: Pod, metadata: { name: free }, spec: {} }
    - &selector { kind: Pod, metadata: { name: selector }, spec: { nodeSelector: { disk: ssd } } }
    - { kind: Pod, metadata: { name: impossible }, spec: { nodeSelector: { disk: ssd, cores: "2" } } }
    - { kind: Deployment, metadata: { name: named }, spec: { template: { spec: { nodeName: a } } } }
    - { kind: Pod, metadata: { name: lucky }, spec: { nodeName: a }, status: { conditions: [] } }
    - { kind: Pod, metadata: { name: wish }, spec: { affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [] } } } }
    - &unless
      kind: Pod
      metadata: { name: unless }
      spec: { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [{ key: disk, operator: NotIn, values: [hdd] }] }, {}] } } } }
    - kind: Pod
      metadata: { name: either }
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{ matchExpressions: [{ key: cores, operator: Gt, values: ["4"] }] }, { matchFields: [{ key: metadata.name, operator: In, values: [b] }] }]
    - kind: Pod
      metadata: { name: tolerant }
      spec: { tolerations: [{ key: db, value: "1", effect: NoSchedule }, { key: gpu, operator: Exists }, { key: bare }] }
    - kind: Pod
      metadata: { name: apart, labels: { app: web } }
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - { topologyKey: kubernetes.io/hostname, labelSelector: &own { matchLabels: { app: web } } }
              - { topologyKey: rack, labelSelector: { matchLabels: { app: other } } }
              - { topologyKey: row, labelSelector: *own, namespaces: [other] }
        topologySpreadConstraints:
          - { topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: *own }
          - { topologyKey: region, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: *own }
  cases:
    - [placement, { workload: Pod/selector, only_on: { disk: ssd }, never_on: { disk: hdd } }, passes]
    - [placement, { workload: Pod/unless, only_on: { disk: ssd } }, passes]
    - [placement, { workload: Deployment/named, only_on: { disk: [ssd, nvme], os: null } }, passes]
    - [placement, { workload: Deployment/named, only_on: { os: linux } }, passes]
    - [placement, { workload: Deployment/named, never_on: { cores: 8 } }, let it run on a]
    - [placement, { workload: Pod/free, only_on: { disk: ssd } }, "let it run on b, and must keep it on nodes with disk=ssd"]
    - [placement, { workload: Pod/free, only_on: { os: linux } }, No nodeSelector]
    - [placement, { workload: Pod/free, never_on: { gpu: null } }, No nodeSelector]
    - [placement, { workload: Pod/lucky, only_on: { disk: ssd } }, let it run on b]
    - [placement, { workload: Pod/wish, only_on: { disk: ssd } }, only a wish]
    - [placement, { workload: Pod/either, only_on: { disk: ssd } }, let it run on b]
    - [placement, { workload: Pod/impossible, only_on: { disk: ssd } }, No node fits]
    - [placement, { workload: Pod/tolerant, tolerates: ["db=1:NoSchedule", "gpu=x:NoExecute", "bare:NoSchedule"] }, passes]
    - [placement, { workload: Pod/tolerant, tolerates: "db=1:NoExecute" }, No toleration]
    - [placement, { workload: Pod/tolerant, tolerates: "bare=1:NoSchedule" }, No toleration]
    - [placement, { workload: Pod/tolerant, tolerates: db }, "lab: write a taint"]
    - [placement, { workload: Pod/apart, spread: true }, passes]
    - [placement, { workload: Pod/apart, spread: zone }, passes]
    - [placement, { workload: Pod/apart, spread: rack }, does not select its own Pods]
    - [placement, { workload: Pod/apart, spread: row }, Nothing makes]
    - [placement, { workload: Pod/apart, spread: region }, Nothing makes]
    - [placement, { workload: Pod/apart }, "lab: give `only_on`"]
# With no node to try them on.
- objects: [*free, *selector, *unless]
  cases:
    - [placement, { workload: Pod/selector, only_on: { disk: ssd }, never_on: { disk: hdd } }, passes]
    - [placement, { workload: Pod/unless, never_on: { disk: hdd } }, passes]
    - [placement, { workload: Pod/unless, only_on: { disk: ssd } }, No nodeSelector]
    - [placement, { workload: Pod/free, never_on: { disk: hdd } }, No nodeSelector]

- objects:
    - kind: Pod
      metadata: { name: web }
      spec:
        securityContext: { runAsUser: 1000, runAsNonRoot: true, fsGroup: 2000, seccompProfile: { type: RuntimeDefault } }
        initContainers: [{ name: init, securityContext: { runAsUser: 0, privileged: true, capabilities: { drop: [ALL] } } }]
        containers:
          - name: side
            resources: { limits: { cpu: 500m } }
            startupProbe: { exec: { command: [/bin/sh, -c, "cat /up || true"] } }
          - name: app
            ports: [{ name: http, containerPort: 8080 }]
            resources: { requests: { cpu: "0.5", memory: 64Mi }, limits: { cpu: "1" } }
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [all], add: [cap_net_bind_service] } }
            readinessProbe: { httpGet: { path: healthz, port: http }, periodSeconds: 5 }
            livenessProbe: { exec: { command: [sh, -c, cat /tmp/up] } }
    - kind: Pod
      metadata: { name: hollow }
      spec:
        resources: { limits: { memory: 1Gi } }
        containers:
          - readinessProbe: { tcpSocket: { port: 80, host: example.test } }
            livenessProbe: { tcpSocket: { port: 80 }, initialDelaySeconds: 99999 }
            startupProbe: { tcpSocket: { port: http } }
  cases:
    - [probe, { workload: Pod/web, kind: readiness, path: /healthz, port: 8080, period_seconds: 5, failure_threshold: 3, initial_delay_seconds: 0 }, passes]
    - [probe, { workload: Pod/web, kind: readiness, port: http }, passes]
    - [probe, { workload: Pod/web, kind: readiness, path: /health }, is healthz]
    - [probe, { workload: Pod/web, kind: readiness, port: 80 }, is http]
    - [probe, { workload: Pod/web, kind: readiness, by: tcpSocket }, uses httpGet]
    - [probe, { workload: Pod/web, kind: readiness, timeout_seconds: 2 }, timeoutSeconds is 1]
    - [probe, { workload: Pod/web, kind: readiness, container: side }, has no readiness probe]
    - [probe, { workload: Pod/web, kind: liveness }, passes]
    - [probe, { workload: Pod/web, kind: liveness, command: [/bin/cat, /tmp/up] }, passes]
    - [probe, { workload: Pod/web, kind: liveness, command: cat /tmp/down }, The command of]
    - [probe, { workload: Pod/web, kind: startup }, cannot fail]
    - [probe, { workload: Pod/web, kind: ready }, "lab: must be readiness"]
    - [probe, { workload: Pod/hollow, kind: readiness }, asks the host example.test]
    - [probe, { workload: Pod/hollow, kind: liveness }, over 15 minutes]
    - [probe, { workload: Pod/hollow, kind: liveness, initial_delay_seconds: 99999 }, passes]
    - [probe, { workload: Pod/hollow, kind: startup }, no port of that name]
    - [resources, { workload: Pod/web, requests: { cpu: 500m }, limits: { cpu: any, memory: null } }, passes]
    - [resources, { workload: Pod/web, container: app, requests: { memory: 67108864 }, limits: { cpu: 1000m } }, passes]
    - [resources, { workload: Pod/web, requests: { memory: 64Mi } }, The memory request of the container side of Pod/web is not set]
    - [resources, { workload: Pod/web, container: app, requests: { memory: 64M } }, is 64Mi]
    - [resources, { workload: Pod/web, limits: { cpu: null } }, asks for none]
    - [resources, { workload: Pod/web, limits: { memory: any } }, one above zero]
    - [resources, { workload: Pod/hollow, limits: { memory: 1Gi } }, passes]
    - [resources, { workload: Pod/web, limits: { cpu: lots } }, "lab: not a quantity"]
    - [security-context, { workload: Pod/web, container: app, run_as_user: 1000, run_as_non_root: true, allow_privilege_escalation: false, privileged: false }, passes]
    - [security-context, { workload: Pod/web, container: app, fs_group: 2000, seccomp_profile: RuntimeDefault }, passes]
    - [security-context, { workload: Pod/web, container: app, drop: [ALL, NET_RAW], add: [NET_BIND_SERVICE] }, passes]
    - [security-context, { workload: Pod/web, run_as_user: 1000 }, "where the container's overrides the Pod's, is 0"]
    - [security-context, { workload: Pod/web, run_as_non_root: true }, cannot start]
    - [security-context, { workload: Pod/web, allow_privilege_escalation: false }, the container side]
    - [security-context, { workload: Pod/web, container: app, read_only_root_filesystem: true }, is false]
    - [security-context, { workload: Pod/web, container: app, drop: [ALL] }, "adds the capability NET_BIND_SERVICE, and the task asks for none"]
    - [security-context, { workload: Pod/web, container: app, drop: [NET_BIND_SERVICE] }, does not drop]
    - [security-context, { workload: Pod/web, container: side, add: [NET_ADMIN] }, "adds no capability, and the task asks for NET_ADMIN"]
    - [security-context, { workload: Pod/web, container: init, drop: [ALL] }, is privileged]
