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

with:
  target: &web { apiVersion: apps/v1, kind: Deployment, name: web }
  settings: { min: 1, max: 10, cpu: 50, request: "{{ request }}" }

steps:
  - id: two-versions
    manifests: { web-hpa.yaml: HorizontalPodAutoscaler/web }
    evidence:
      writes: &writes { history: { write: hpa/web } }
      statuses: &statuses { history: { write: hpa/web/status, by: controller } }
      hpas: &hpas { object: hpa }
      deployments: { object: Deployment }
    let:
      notes: hpa.metadata.?annotations.orValue({})
      at_first: "{'currentReplicas': 2, 'currentMetrics': [{'resource': {'current': {'averageUtilization': calm_percent} } }]}"
      live: hpas.filter(h, h.metadata.name == 'web')
      measured: (statuses.map(e, e.response) + live).filter(h, size(h.spec.metrics) == 1 && includes(h.status, at_first))
    checks:
      - manifest: web-hpa.yaml
        as: hpa
        has:
          apiVersion: autoscaling/v1
          spec: { scaleTargetRef: *web, minReplicas: 2, maxReplicas: 5, targetCPUUtilizationPercentage: 50 }
      - title: No annotation changes the HPA
        that: >-
          !('autoscaling.alpha.kubernetes.io/metrics' in notes)
          && !notes[?'autoscaling.alpha.kubernetes.io/behavior'].orValue('').contains('Disabled')
        message: An annotation adds a metric, or turns scaling off. Remove it.
      - happened: { read: hpa/web, where: "e.uri.contains('/v2/') && writes[0].n < e.n" }
        message: Read it back with `kubectl get horizontalpodautoscalers.v2.autoscaling web`.
      - title: The HPA has measured web
        that: size(measured) > 0
        wait: 40
        message: The HPA has not measured 2 Pods that request {{ request }}m, with no load but labrun/total-cpu={{ calm }}m.
        obstacles:
          - when: >-
              live == [] || !deployments.exists(d, includes(d, {
                'metadata': {'name': 'web', 'annotations': {'labrun/total-cpu': '{{ calm }}m', 'labrun/cpu': null} },
                'spec': {'replicas': 2, 'template': {'spec': {'containers': [{'resources': {'requests': {'cpu': '{{ request }}m'} } }]} } } }))
            message: Delete the HPA, put web back to that, and apply the file again.
    answers:
      read-back.txt:
        METRIC_TYPE: { text: "measured[0].spec.metrics[0].type" }
        TARGET_TYPE: { text: "measured[0].spec.metrics[0].resource.target.type" }
        UTILISATION:
          percent: measured[0].status.currentMetrics[0].resource.current.averageUtilization
          wrong: { 50: "50 is the goal, under `spec`. What was measured is under `status`." }
          mistakes:
            - { when: "!live.exists(h, h in measured)", message: "The HPA no longer shows it. Each Pod then used {{ calm // 2 }}m." }

  - id: no-requests
    evidence:
      report: { object: Deployment/report }
      statuses: { history: { write: hpa/report/status, by: controller } }
      hpas: *hpas
    let:
      pod: report.spec.template.spec
      live: hpas.filter(h, h.metadata.name == 'report')
      measured: >- # By value, not by time: a limit of the same size gives this status too.
        (statuses.map(e, e.response) + live).map(h, h.status.?currentMetrics[?0].?resource.?current.orValue({}))
          .filter(m, alike(m, {'averageValue': '{{ report_usage }}m', 'averageUtilization': report_percent}))
    checks:
      - objects:
          Deployment/report: { spec: { template: { spec: { containers: [{ resources: { requests: { cpu: "{{ request }}m" } } }] } } } }
        mistakes:
          - { when: "alike(pod.containers[0].resources.requests.cpu, request)", message: "Without the m, that is whole CPUs." }
          - { when: "has(pod.containers[0].resources.limits.cpu)", message: A limit does not stand in for that request. }
      - title: The HPA has measured report
        that: size(measured) > 0
        wait: 40
        message: The HPA has not measured a Pod with that request.
        obstacles:
          - when: >-
              live == [] || report.spec.replicas == 0 || has(report.spec.paused) || size(pod.containers) != 1
              || !includes(report.metadata.?annotations.orValue({}), {'labrun/cpu': '{{ report_usage }}m', 'labrun/total-cpu': null})
            message: >-
              That takes the HPA, and an unpaused Deployment with a replica, one container and no load but
              labrun/cpu={{ report_usage }}m. `labrun reset 2` puts them back.
    answers:
      no-requests.txt:
        ScalingActive:
          condition: >-
            statuses.map(e, e.response.status).filter(s, has(s.currentReplicas))
              .map(s, s.conditions).flatten().filter(c, c.type == 'ScalingActive' && c.status == 'False')
          message: >-
            That is not what it said with no request. To see it again, take that out for a moment:
            `kubectl patch deployment report --type=json -p '[{"op":"remove","path":"/spec/template/spec/containers/0/resources"}]'`.
        UTILISATION: { percent: "measured[0].averageUtilization", message: That is not the usage as a percentage of the request. }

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
          too_few: It is too low. `target` is 50% of the request, and the result is all replicas, not the added ones.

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
          too_many: It is too high. It goes straight to the formula's result, not down by one.
          too_few: It is too low. `target` is 50% of the request.

  - id: tolerance
    evidence: { writes: { history: { write: deploy/edge } } }
    checks:
      - { id: load-inside, use: load-set, with: { workload: edge, load: "{{ inside }}m" } }
      - { id: load-outside, use: load-set, with: { workload: edge, load: "{{ outside }}m" } }
      - happened: # The load is matched too, since a sample halfway to the second can look like the first.
          write: hpa/edge/status
          by: controller
          has: { spec: { metrics: [{ resource: { target: { averageUtilization: 50 } } }] } }
          where: >-
            it.status.currentReplicas == edge_replicas && it.status.currentMetrics[0].resource.current.averageUtilization == inside_percent
            && alike(at(writes, e).metadata.annotations['labrun/total-cpu'], '{{ inside }}m')
        all: seen
        wait: 3
        message: >-
          The HPA never saw {{ inside }}m on {{ edge_replicas }} replicas at its goal of 50%. Set {{ edge_replicas * target }}m until
          edge has that many, then {{ inside }}m until TARGETS changes, then {{ outside }}m.
      - use: hpa-settled
        with:
          hpa: edge
          millicores: "{{ outside }}"
          file: tolerance.txt
          key: SECOND
          too_few: It is too low. Outside the tolerance the formula applies, and it rounds up.
    answers:
      tolerance.txt:
        FIRST:
          number: seen.reverse()[0].response.status.desiredReplicas
          wrong: { "{{ edge_replicas + 1 }}": "That is the bare formula. How far is value / target from 1?" }

  - id: cap
    evidence: { writes: *writes, statuses: *statuses, hpas: *hpas }
    let:
      capped: >-
        (statuses.map(e, e.response) + hpas).filter(h, includes(h, {'metadata': {'name': 'web'}, 'spec': {'maxReplicas': 5},
          'status': {'desiredReplicas': 5, 'currentMetrics': [{'resource': {'current': {'averageUtilization': peak_percent} } }]} }))
    checks:
      - { use: load-set, with: { workload: web, load: "{{ peak }}m" } }
      - { title: web has its HPA, that: size(writes) > 0, message: Do step 1 first. }
      - use: hpa-settled
        with:
          hpa: web
          millicores: "{{ peak }}"
          settings: &capped { min: 2, max: 5, cpu: 50, request: "{{ request }}" }
          file: cap.txt
          percent_key: UTILISATION
          too_many: It is too high. Whatever the formula gives, maxReplicas has the last word.
    answers:
      cap.txt:
        ScalingLimited:
          condition: capped.map(h, condition(h, 'ScalingLimited')).filter(c, c.status == 'True')
          message: That is not what it said at rest under {{ peak }}m. To see it, set that load and wait.

  - id: window
    manifests: [{ path: web-hpa-v2.yaml, objects: [HorizontalPodAutoscaler/web], apply: replay }] # The default window comes first.
    evidence: { writes: *writes, hpas: *hpas }
    checks:
      - { use: load-set, with: { workload: web, load: "{{ evening }}m" } }
      - { use: hpa-target, with: { manifest: web-hpa-v2.yaml, min: 2, max: 5, cpu: 50 } }
      - manifest: web-hpa-v2.yaml
        as: hpa
        has: { spec: { behavior: { scaleDown: { stabilizationWindowSeconds: "{{ window }}" } } } }
        mistakes: [{ when: hpa.spec.behavior.scaleUp.stabilizationWindowSeconds == window, message: You gave it to `scaleUp`. }]
      - title: The rest of behavior has its defaults
        that: >-
          !has(hpa.spec.behavior) || [hpa.spec.behavior].all(b,
            b.scaleUp.stabilizationWindowSeconds == 0 && b.scaleUp.selectPolicy == 'Max' && b.scaleDown.selectPolicy == 'Max'
            && alike(b.scaleDown.policies, [{'type': 'Percent', 'value': 100, 'periodSeconds': 15}])
            && alike(b.scaleUp.policies, b.scaleDown.policies + [{'type': 'Pods', 'value': 4, 'periodSeconds': 15}]))
        message: Set the scale-down window alone, and no `scaleUp`, `policies` or `selectPolicy`.
      # A write through v1 is step 1 done again, which must not cost this step.
      - title: The HPA is still as the file says
        that: hpas.exists(h, h.metadata.name == 'web' && (alike(h.spec, hpa.spec) || writes.reverse()[0].uri.contains('/v1/')))
        message: &anew An HPA is gone, or differs from its file. Make it anew, with `kubectl replace --force -f`.
      - use: hpa-settled
        with:
          hpa: web
          millicores: "{{ evening }}"
          settings: *capped
          file: window.txt
          too_many: It is too high. A window only delays the fall.
          too_few: It is too low. The load has fallen, but it is not gone.
      - happened:
          write: hpa/web/status
          by: controller
          where: >-
            it.status.desiredReplicas == 5 && condition(it, 'AbleToScale').message.contains('recent recommendation')
            && it.status.currentMetrics[0].resource.current.averageUtilization == evening_targets * 10
        as: held
        wait: 1
        message: &hold >-
          The task asks why web keeps 5 replicas. To see that, run `kubectl patch hpa web -p '{"spec":{"behavior":null}}'`.
          Set {{ peak }}m until it has 5, then {{ evening }}m. Apply the file again afterwards.
    answers:
      window.txt:
        AbleToScale: { condition: "condition(held, 'AbleToScale')", message: *hold }

  - id: out-of-reach
    manifests: { agent-hpa.yaml: HorizontalPodAutoscaler/agent, archive-hpa.yaml: HorizontalPodAutoscaler/archive }
    evidence: { hpas: *hpas, agent: { file: { path: agent-hpa.yaml, as: applied } } }
    checks:
      - use: hpa-target
        with: { manifest: agent-hpa.yaml, target: { apiVersion: apps/v1, kind: DaemonSet, name: agent }, min: 1, max: 3, cpu: 50 }
      - manifest: archive-hpa.yaml
        as: archive
        has:
          spec:
            scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: archive }
            minReplicas: 1
            maxReplicas: 3
            metrics: { only: [{ resource: { name: ephemeral-storage, target: { type: Utilization, averageUtilization: 50 } } }] }
      - title: Both are still as their files say
        that: "[agent, archive].all(own, hpas.exists(h, h.metadata.name == own.metadata.name && alike(h.spec, own.spec)))"
        message: *anew
      - happened:
          write: hpa/agent/status
          by: controller
          where: condition(it, 'AbleToScale').message.contains('could not find the requested resource')
        as: unable
      - happened:
          write: hpa/archive/status
          by: controller
          where: it.spec.metrics[0].type == 'Resource' && condition(it, 'ScalingActive').message.contains('ephemeral-storage')
        as: inactive
        message: The HPA archive asks for its metric only while its Deployment has 1 to 3 replicas.
      - answers:
          out-of-reach.txt:
            AbleToScale: { condition: "condition(unable, 'AbleToScale')" }
            MESSAGE: { text: "condition(unable, 'AbleToScale').message" }
            ScalingActive: { condition: "condition(inactive, 'ScalingActive')" }
        message: That is not what the HPA reports, so read it again.
