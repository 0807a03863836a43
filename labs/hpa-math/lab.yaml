format: 1
id: hpa-math
namespace: hpa-math
needs: [metrics]

# Every Pod requests `request` millicores and every HPA aims at 50%, which is `target` millicores for each Pod.
# The other loads are totals, chosen so that the replicas at rest do not depend on the path to them.
variables:
  request: { choice: [200, 300, 400, 500, 600, 700, 800] }
  target: { cel: request / 2 }
  calm_percent: { range: [15, 45] }
  calm: { cel: 2 * request * calm_percent / 100 }
  report_percent: { range: [15, 45] }
  report_usage: { cel: request * report_percent / 100 }
  api_replicas: { range: [2, 4] }
  doubled: { cel: api_replicas * target * 2 }
  queue_replicas: { choice: [4, 6, 8] }
  halved: { cel: queue_replicas * target / 2 }
  edge_replicas: { range: [2, 4] }
  inside_percent: { range: [52, 54] }
  inside: { cel: edge_replicas * request * inside_percent / 100 }
  outside_percent: { range: [57, 62] }
  outside: { cel: edge_replicas * request * outside_percent / 100 }
  peak_percent: { range: [65, 95] }
  peak: { cel: 5 * request * peak_percent / 100 }
  evening_targets: { range: [3, 4] }
  evening: { cel: evening_targets * target }
  window: { range: [3, 5] }

steps:
  - id: two-versions
    manifests:
      - { path: web-hpa.yaml, objects: [HorizontalPodAutoscaler/web] }
    files: [read-back.txt]
    evidence:
      hpa: { file: { path: web-hpa.yaml, as: applied } }
      reads: { history: { resource: horizontalpodautoscalers, verbs: [get, list] } }
      statuses: { history: { resource: horizontalpodautoscalers, name: web, subresource: status, by: controller } }
      answer: { file: { path: read-back.txt, as: key-value } }
    let:
      measured: >-
        statuses.filter(e, e.ok && e.response.status.?currentMetrics[?0].?resource.?current.?averageUtilization.hasValue())
          .map(e, e.response)
    checks:
      - title: web-hpa.yaml is an autoscaling/v1 HPA for web, from 2 to 5 replicas at 50%
        actual: hpa
        has:
          apiVersion: autoscaling/v1
          spec:
            scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
            minReplicas: 2
            maxReplicas: 5
            targetCPUUtilizationPercentage: 50
      - title: The HPA was read back as autoscaling/v2
        that: reads.exists(e, e.ok && e.uri.startsWith('/apis/autoscaling/v2/') && e.name in ['', 'web'])
        message: The history has no read of it through autoscaling/v2.
        look: &read kubectl get hpa.v2.autoscaling web -o yaml
      - title: The controller has measured web
        that: size(measured) > 0
        wait: 40
        message: The HPA web has no utilisation yet. Its conditions say why.
        look: kubectl describe hpa web
      - title: METRIC_TYPE is the metric's type in v2
        actual: answer.METRIC_TYPE
        equals: measured[0].spec.metrics[0].type
        message: That is not `spec.metrics[0].type`.
        look: *read
      - title: TARGET_TYPE is the target's type in v2
        actual: answer.TARGET_TYPE
        equals: measured[0].spec.metrics[0].resource.target.type
        message: That is not `spec.metrics[0].resource.target.type`.
        look: *read
      - title: UTILISATION is what the controller measured
        actual: answer.UTILISATION.replace('%', '').trim()
        equals: measured[0].status.currentMetrics[0].resource.current.averageUtilization
        message: That is not the utilisation that web had under its first load.
        mistakes:
          - when: answer.UTILISATION in ['50', '50%']
            message: 50 is the goal, under `spec`. What was measured is under `status`.
        look: *read

  - id: no-requests
    files: [no-requests.txt]
    evidence:
      writes: { history: { resource: deployments.apps, name: report, verbs: [write] } }
      statuses: { history: { resource: horizontalpodautoscalers, name: report, subresource: status, by: controller } }
      answer: { file: { path: no-requests.txt, as: key-value } }
    let:
      given: writes.filter(e, e.ok).map(e, e.response.spec.template.spec.containers[0].resources)
      wanted: "{'requests': {'cpu': string(request) + 'm'} }"
      measured: >-
        statuses.filter(e, e.ok && e.response.status.?currentMetrics[?0].?resource.?current.?averageUtilization.hasValue()
          && includes(at(writes, e).?spec.?template.?spec.?containers[?0].?resources.orValue({}), wanted))
          .map(e, e.response.status.currentMetrics[0].resource.current.averageUtilization)
    checks:
      - title: report was given a CPU request of {{ request }}m
        that: given.exists(resources, includes(resources, wanted))
        message: The history has no write of yours that gave the container of report that request.
        mistakes:
          - when: given.exists(resources, has(resources.limits) && !has(resources.requests))
            message: You set a limit. Utilisation is measured against the request.
        look: kubectl get deployment report -o jsonpath='{.spec.template.spec.containers[0].resources}'
      - title: The controller has measured report
        that: size(measured) > 0
        wait: 40
        message: The HPA report has had no utilisation since.
        look: &report kubectl describe hpa report
      - use: once-reported
        with:
          hpa: report
          file: no-requests.txt
          condition_type: ScalingActive
          moment: c.status == 'False'
          when: while its Pod had no request
      - title: UTILISATION is what the controller then measured
        actual: answer.UTILISATION.replace('%', '').trim()
        equals: measured[size(measured) - 1]
        message: That is not the utilisation of report. It is the Pod's usage, as a percentage of its request.
        look: *report

  - id: twice
    files: [twice.txt]
    checks:
      - { use: load-set, with: { workload: api, load: "{{ doubled }}m" } }
      - use: hpa-settled
        with:
          hpa: api
          millicores: "{{ doubled }}"
          file: twice.txt
          usage_key: CPU_PER_POD
          too_many: It is too high. The formula's `value` is what one Pod uses, not the total.
          too_few: It is too low. The formula's `target` is 50% of the request, and the result is all replicas, not the added ones.

  - id: half
    files: [half.txt]
    checks:
      - { use: load-set, with: { workload: queue, load: "{{ halved }}m" } }
      - use: hpa-settled
        with:
          hpa: queue
          millicores: "{{ halved }}"
          file: half.txt
          percent_key: UTILISATION
          too_many: It is too high. The controller goes straight to the formula's result, not down by one.
          too_few: It is too low. The formula's `target` is 50% of the request.

  - id: tolerance
    files: [tolerance.txt]
    evidence:
      statuses: { history: { resource: horizontalpodautoscalers, name: edge, subresource: status, by: controller } }
      answer: { file: { path: tolerance.txt, as: key-value } }
    let:
      # Here the path does matter: coming down to this load leaves one more replica than going up to it.
      decisions: >-
        statuses.filter(e, e.ok && includes(e.response.status, {'currentReplicas': dyn(edge_replicas), 'currentMetrics':
          dyn([{'resource': {'current': {'averageUtilization': inside_percent} } }])})).map(e, e.response.status.desiredReplicas)
    checks:
      - { use: load-set, with: { workload: edge, load: "{{ inside }}m" } }
      - { use: load-set, with: { workload: edge, load: "{{ outside }}m" } }
      - title: The controller saw {{ inside }}m on {{ edge_replicas }} replicas
        that: size(decisions) > 0
        message: >-
          The HPA edge never saw {{ inside }}m on {{ edge_replicas }} replicas: that load was skipped, came second, or was changed
          at once. Set {{ edge_replicas * target }}m until edge has {{ edge_replicas }} replicas, then {{ inside }}m until TARGETS shows it,
          and then {{ outside }}m.
        look: &edge kubectl get hpa edge
      - use: hpa-settled
        with:
          hpa: edge
          millicores: "{{ outside }}"
          file: tolerance.txt
          key: SECOND
          too_few: It is too low. Outside the tolerance the formula applies, and it rounds up.
      - title: FIRST is the number of replicas that the controller chose
        actual: answer.FIRST
        equals: decisions[size(decisions) - 1]
        message: That is not what the controller chose under {{ inside }}m.
        mistakes:
          - when: alike(answer.FIRST, edge_replicas + 1)
            message: That is the bare formula. How far is value / target from 1?
        look: *edge

  - id: cap
    files: [cap.txt]
    evidence:
      created: { history: { resource: horizontalpodautoscalers, name: web, verbs: [write] } }
    checks:
      - { use: load-set, with: { workload: web, load: "{{ peak }}m" } }
      - title: web has its HPA
        that: size(created) > 0
        message: This step uses the HPA of step 1. Do that step first.
      - use: hpa-settled
        with:
          hpa: web
          millicores: "{{ peak }}"
          file: cap.txt
          percent_key: UTILISATION
          too_many: It is too high. Whatever the formula gives, maxReplicas has the last word.
      - use: once-reported
        with:
          hpa: web
          file: cap.txt
          condition_type: ScalingLimited
          moment: s.?currentReplicas.orValue(0) == 5 && s.?currentMetrics[?0].?resource.?current.?averageUtilization.orValue(0) == {{ peak_percent }}
          when: at rest under {{ peak }}m

  - id: window
    manifests:
      # The default window has to be seen at work before this shortens it.
      - { path: web-hpa-v2.yaml, objects: [HorizontalPodAutoscaler/web], apply: replay }
    files: [window.txt]
    evidence:
      hpa: { file: { path: web-hpa-v2.yaml, as: applied } }
    checks:
      - { use: load-set, with: { workload: web, load: "{{ evening }}m" } }
      - use: hpa-target
        with: { manifest: web-hpa-v2.yaml, target: { apiVersion: apps/v1, kind: Deployment, name: web }, min: 2, max: 5, cpu: 50 }
      - title: web-hpa-v2.yaml has a scale-down window of {{ window }} s
        actual: hpa
        has: { spec: { behavior: { scaleDown: { stabilizationWindowSeconds: "{{ window }}" } } } }
        mistakes:
          - when: hpa.spec.behavior.scaleUp.stabilizationWindowSeconds == window
            message: You gave it to `scaleUp`.
      - use: hpa-settled
        with:
          hpa: web
          millicores: "{{ evening }}"
          file: window.txt
          too_many: It is too high. A window only delays the fall.
          too_few: It is too low. The load has fallen, but it is not gone.
      - use: once-reported
        with:
          hpa: web
          file: window.txt
          condition_type: AbleToScale
          moment: s.desiredReplicas == 5 && s.?currentMetrics[?0].?resource.?current.?averageUtilization.orValue(0) == {{ evening_targets * 10 }}
          when: while it kept 5 replicas under {{ evening }}m

  - id: out-of-reach
    manifests:
      - { path: agent-hpa.yaml, objects: [HorizontalPodAutoscaler/agent] }
      - { path: archive-hpa.yaml, objects: [HorizontalPodAutoscaler/archive] }
    files: [out-of-reach.txt]
    evidence:
      archive: { file: { path: archive-hpa.yaml, as: applied } }
    checks:
      - use: hpa-target
        with: { manifest: agent-hpa.yaml, target: { apiVersion: apps/v1, kind: DaemonSet, name: agent }, min: 1, max: 3, cpu: 50 }
      - title: archive-hpa.yaml scales archive by ephemeral-storage
        actual: archive.spec
        has:
          scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: archive }
          minReplicas: 1
          maxReplicas: 3
          metrics: [{ type: Resource, resource: { name: ephemeral-storage, target: { type: Utilization, averageUtilization: 50 } } }]
      - title: archive-hpa.yaml has no other metric
        that: size(archive.spec.metrics) == 1
        message: The task asks for that metric alone.
      - use: once-reported
        with:
          hpa: agent
          file: out-of-reach.txt
          condition_type: AbleToScale
          moment: c.status == 'False'
          when: when it tried the DaemonSet
          message_key: MESSAGE
      - use: once-reported
        with:
          hpa: archive
          file: out-of-reach.txt
          condition_type: ScalingActive
          moment: c.status == 'False'
          when: when it asked for ephemeral-storage
