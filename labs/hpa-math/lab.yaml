format: 1
id: hpa-math
version: 2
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
      requests: { history: { resource: horizontalpodautoscalers } }
      statuses: { history: { resource: horizontalpodautoscalers, name: web, subresource: status, by: controller } }
      hpas: &hpas { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
      deployments: { object: { apiVersion: apps/v1, kind: Deployment } }
      answer: { file: { path: read-back.txt, as: key-value } }
    let:
      extras: hpa.metadata.?annotations.orValue({})
      made: requests.filter(e, e.ok && !e.dryRun && e.name == 'web' && e.verb in ['create', 'patch'])
      reads: requests.filter(e, e.ok && e.verb in ['get', 'list'] && e.name in ['', 'web'] && made.exists(m, m.n < e.n))
      at_first: "{'currentReplicas': 2, 'currentMetrics': [{'resource': {'current': {'averageUtilization': calm_percent} } }]}"
      live: hpas.filter(h, h.metadata.name == 'web')
      measured: >-
        (statuses.filter(e, e.ok).map(e, e.response) + live).filter(h, size(h.spec.metrics) == 1 && includes(h.status, at_first))
      last: measured[size(measured) - 1]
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
      - title: web-hpa.yaml changes nothing through annotations
        that: >-
          !('autoscaling.alpha.kubernetes.io/metrics' in extras)
          && !extras[?'autoscaling.alpha.kubernetes.io/behavior'].orValue('').contains('Disabled')
        message: An annotation adds a metric, or turns scaling off. Remove it.
      - title: The HPA was read back as autoscaling/v2
        that: reads.exists(e, e.uri.startsWith('/apis/autoscaling/v2/'))
        message: The history has no read of the HPA web through autoscaling/v2.
        look: &read kubectl get horizontalpodautoscalers.v2.autoscaling web -o yaml
      - title: The controller can measure web as it was at first
        that: >-
          size(measured) > 0 || size(live) > 0 && deployments.exists(d, includes(d, {
            'metadata': {'name': 'web', 'annotations': {'labrun/total-cpu': '{{ calm }}m', 'labrun/cpu': null} },
            'spec': {'replicas': 2, 'template': {'spec': {'containers': [{'resources': {'requests': {'cpu': '{{ request }}m'} } }]} } } }))
        wait: 3
        message: >-
          The HPA has not measured web as it was at first: 2 replicas that request {{ request }}m each, and no load but
          labrun/total-cpu={{ calm }}m. Delete the HPA if it is there, put the Deployment back to that, and apply web-hpa.yaml again.
        look: kubectl describe deployment web
      - title: The controller has measured web
        that: size(measured) > 0
        wait: 40
        message: The HPA web has not yet measured its 2 replicas under their first load.
        look: kubectl describe hpa web
      - title: METRIC_TYPE is the metric's type in v2
        actual: answer.METRIC_TYPE
        equals: last.spec.metrics[0].type
        message: That is not `spec.metrics[0].type`.
        look: *read
      - title: TARGET_TYPE is the target's type in v2
        actual: answer.TARGET_TYPE
        equals: last.spec.metrics[0].resource.target.type
        message: That is not `spec.metrics[0].resource.target.type`.
        look: *read
      - title: UTILISATION is what the controller measured
        actual: answer.UTILISATION.replace('%', '').trim()
        equals: last.status.currentMetrics[0].resource.current.averageUtilization
        message: That is not the utilisation that web had on 2 replicas, under its first load.
        mistakes:
          - when: "!live.exists(h, includes(h.status, at_first))"
            message: The HPA no longer shows it. Each Pod then used {{ calm // 2 }}m of the {{ request }}m that it requests.
          - when: alike(answer.UTILISATION.replace('%', '').trim(), 50)
            message: 50 is the goal, under `spec`. What was measured is under `status`.
        look: *read

  - id: no-requests
    files: [no-requests.txt]
    evidence:
      report: { object: { apiVersion: apps/v1, kind: Deployment, name: report } }
      hpas: *hpas
      statuses: { history: { resource: horizontalpodautoscalers, name: report, subresource: status, by: controller } }
      answer: { file: { path: no-requests.txt, as: key-value } }
    let:
      resources: report.spec.template.spec.containers[0].resources
      live: hpas.filter(h, h.metadata.name == 'report')
      # Picked by value and not by time: a limit of the same size gives this status first, and the request then writes no other.
      measured: >-
        (statuses.filter(e, e.ok).map(e, e.response) + live).map(h, h.status.?currentMetrics[?0].?resource.?current.orValue({}))
          .filter(m, alike(m, {'averageValue': '{{ report_usage }}m', 'averageUtilization': report_percent}))
    checks:
      - title: report has a CPU request of {{ request }}m
        that: alike(resources.?requests.?cpu.orValue(''), '{{ request }}m')
        message: The container of the Deployment report does not have that request.
        mistakes:
          - when: has(resources.limits.cpu) && !resources.?requests.?cpu.hasValue()
            message: You set a limit. A Pod with no request takes its limit for one, but the task asks for the request itself.
          - when: alike(resources.requests.cpu, request)
            message: Without the m, the number is whole CPUs.
        look: kubectl get deployment report -o jsonpath='{.spec.template.spec.containers[0].resources}'
      - title: The controller can measure report
        that: >-
          size(measured) > 0 || size(live) > 0
          && report.spec.replicas > 0 && !has(report.spec.paused) && size(report.spec.template.spec.containers) == 1
          && includes(report.metadata, {'annotations': {'labrun/cpu': '{{ report_usage }}m', 'labrun/total-cpu': null} })
        wait: 1
        message: >-
          That takes the HPA report, and a Deployment that is not paused, has a replica and one container, and has no load but
          labrun/cpu={{ report_usage }}m. Put back what you changed. `labrun reset 2` does that too.
        look: kubectl describe deployment,hpa report
      - title: The controller has measured report
        that: size(measured) > 0
        wait: 40
        message: The HPA report has not yet measured a Pod with that request.
        look: &report kubectl describe hpa report
      - use: once-reported
        with:
          hpa: report
          file: no-requests.txt
          condition_type: ScalingActive
          moment: c.status == 'False' && s.?currentReplicas.orValue(0) > 0
          when: while its Pod had no request
          again: >-
            To see it again, run
            `kubectl patch deployment report --type=json -p '[{"op":"remove","path":"/spec/template/spec/containers/0/resources"}]'`.
            Give the request back afterwards.
      - title: UTILISATION is what the controller then measured
        actual: answer.UTILISATION.replace('%', '').trim()
        equals: measured[size(measured) - 1].averageUtilization
        message: That is not the utilisation of report with a request of {{ request }}m. It is the Pod's usage, as a percentage of its request.
        look: *report

  - id: twice
    files: [twice.txt]
    checks:
      - { use: load-set, with: { workload: api, load: "{{ doubled }}m" } }
      - use: hpa-settled
        with:
          hpa: api
          millicores: "{{ doubled }}"
          settings: &given { min: 1, max: 10, cpu: 50, request: "{{ request }}" }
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
          settings: *given
          file: half.txt
          percent_key: UTILISATION
          too_many: It is too high. The controller goes straight to the formula's result, not down by one.
          too_few: It is too low. The formula's `target` is 50% of the request.

  - id: tolerance
    files: [tolerance.txt]
    evidence:
      writes: { history: { resource: deployments.apps, name: edge, verbs: [write] } }
      statuses: { history: { resource: horizontalpodautoscalers, name: edge, subresource: status, by: controller } }
      answer: { file: { path: tolerance.txt, as: key-value } }
    let:
      # Here the path does matter: coming down to this load leaves one more replica than going up to it.
      # The load is matched too, since a sample taken halfway to the second load can look like the first.
      decisions: >-
        statuses.filter(e, e.ok && includes(e.response.spec.metrics, [{'resource': {'target': {'averageUtilization': 50} } }])
          && includes(at(writes, e), {'metadata': {'annotations': {'labrun/total-cpu': '{{ inside }}m'} } })
          && includes(e.response.status, {'currentReplicas': edge_replicas, 'currentMetrics':
          [{'resource': {'current': {'averageUtilization': inside_percent} } }]})).map(e, e.response.status.desiredReplicas)
    checks:
      - { id: load-inside, use: load-set, with: { workload: edge, load: "{{ inside }}m" } }
      - { id: load-outside, use: load-set, with: { workload: edge, load: "{{ outside }}m" } }
      - title: The controller saw {{ inside }}m on {{ edge_replicas }} replicas
        that: size(decisions) > 0
        wait: 3
        message: >-
          The HPA edge never saw {{ inside }}m on {{ edge_replicas }} replicas with its goal of 50%, as happens when that load comes second
          or is changed at once. Set {{ edge_replicas * target }}m until edge has {{ edge_replicas }} replicas, then {{ inside }}m until TARGETS changes,
          and then {{ outside }}m.
        look: &edge kubectl get hpa edge
      - use: hpa-settled
        with:
          hpa: edge
          millicores: "{{ outside }}"
          settings: *given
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
        that: created.exists(e, e.ok)
        message: This step uses the HPA of step 1. Do that step first.
      - use: hpa-settled
        with:
          hpa: web
          millicores: "{{ peak }}"
          settings: &web { min: 2, max: 5, cpu: 50, request: "{{ request }}" }
          file: cap.txt
          percent_key: UTILISATION
          too_many: It is too high. Whatever the formula gives, maxReplicas has the last word.
      - use: once-reported
        with:
          hpa: web
          file: cap.txt
          condition_type: ScalingLimited
          moment: >-
            h.spec.maxReplicas == 5 && s.desiredReplicas == 5 && c.status == 'True'
            && s.?currentMetrics[?0].?resource.?current.?averageUtilization.orValue(0) == {{ peak_percent }}
          when: at rest under {{ peak }}m
          again: To see it, set that load with an HPA of 2 to 5 replicas at 50%, and wait until REPLICAS stops changing.
          wait: 5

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
      - title: web-hpa-v2.yaml leaves the rest of behavior at its defaults
        that: >-
          !has(hpa.spec.behavior) || [hpa.spec.behavior].all(b,
            b.scaleUp.stabilizationWindowSeconds == 0 && b.scaleUp.selectPolicy == 'Max' && b.scaleDown.selectPolicy == 'Max'
            && alike(b.scaleDown.policies, [{'type': 'Percent', 'value': 100, 'periodSeconds': 15}])
            && alike(b.scaleUp.policies, b.scaleDown.policies + [{'type': 'Pods', 'value': 4, 'periodSeconds': 15}]))
        message: The task asks for the scale-down window alone. Leave out `scaleUp`, `policies` and `selectPolicy`.
      - { use: still-applied, with: { hpa: web, manifest: web-hpa-v2.yaml } }
      - use: hpa-settled
        with:
          hpa: web
          millicores: "{{ evening }}"
          settings: *web
          file: window.txt
          too_many: It is too high. A window only delays the fall.
          too_few: It is too low. The load has fallen, but it is not gone.
      - use: once-reported
        with:
          hpa: web
          file: window.txt
          condition_type: AbleToScale
          moment: >-
            s.desiredReplicas == 5 && c.message.contains('recent recommendation')
            && s.?currentMetrics[?0].?resource.?current.?averageUtilization.orValue(0) == {{ evening_targets * 10 }}
          when: while it kept 5 replicas under {{ evening }}m
          again: >-
            To see it, run `kubectl patch hpa web -p '{"spec":{"behavior":null}}'` for the default window. Set {{ peak }}m
            until web has 5 replicas, and then {{ evening }}m. Apply web-hpa-v2.yaml again afterwards.
          wait: 1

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
        actual: archive
        has:
          apiVersion: autoscaling/v2
          spec:
            scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: archive }
            minReplicas: 1
            maxReplicas: 3
            metrics: [{ type: Resource, resource: { name: ephemeral-storage, target: { type: Utilization, averageUtilization: 50 } } }]
      - title: archive-hpa.yaml has no other metric
        that: size(archive.spec.?metrics.orValue([])) <= 1
        message: The task asks for that metric alone.
      - { id: agent-applied, use: still-applied, with: { hpa: agent, manifest: agent-hpa.yaml } }
      - { id: archive-applied, use: still-applied, with: { hpa: archive, manifest: archive-hpa.yaml } }
      - id: agent-reported
        use: once-reported
        with:
          hpa: agent
          file: out-of-reach.txt
          condition_type: AbleToScale
          # An HPA that named another kind failed too, but with another message.
          moment: c.status == 'False' && c.message.contains('could not find the requested resource')
          when: when it tried the DaemonSet
          message_key: MESSAGE
      - id: archive-reported
        use: once-reported
        with:
          hpa: archive
          file: out-of-reach.txt
          condition_type: ScalingActive
          moment: c.status == 'False' && c.message.contains('ephemeral-storage') && h.spec.metrics[0].type == 'Resource'
          when: when it asked for ephemeral-storage
          again: It asks only while the Deployment archive exists and has 1 to 3 replicas.
