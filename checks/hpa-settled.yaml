format: 1
about: >-
  An HPA came to rest under a total CPU load, and a key=value file predicts the number of replicas that the real
  controller chose. It is read from the history, so later steps may change the load.
params:
  hpa: { about: The HPA's name. }
  millicores: { about: "The load that its Pods share, as a number." }
  file: { about: The learner's file. }
  key: { about: The key for the number of replicas., default: REPLICAS }
  usage_key: { about: "The key for the CPU that each Pod then uses, if the file holds that too.", default: null }
  percent_key: { about: "The key for the utilisation, if the file holds that too.", default: null }
  too_many: { about: What to say of a prediction that is too high., default: It is too high. }
  too_few: { about: What to say of one that is too low., default: It is too low. }
  settings:
    about: >-
      For an HPA on a Deployment, its `min`, `max` and `cpu` percentage, and the Pods' `request` in millicores. Only a
      rest that these would give then counts, and whatever stands in the way of one is named without waiting.
    default: null
evidence:
  statuses: { history: { resource: horizontalpodautoscalers, name: "{{ hpa }}", subresource: status, by: controller } }
  hpas: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
  deployments: { object: { apiVersion: apps/v1, kind: Deployment } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  live: hpas.filter(h, h.metadata.name == hpa)
  # The controller keeps the replicas that there are, and has measured them all under this load.
  # The present status counts too: after a reset to a later step, the history does not show how it came about.
  steady: >-
    (statuses.filter(e, e.ok).map(e, e.response) + live).map(h, h.status).filter(s,
      s.?currentReplicas.orValue(0) == s.desiredReplicas
      && s.?currentMetrics[?0].?resource.?current.?averageValue.hasValue()
      && math.abs(quantity(s.currentMetrics[0].resource.current.averageValue) * 1000.0
        - double(millicores) / double(s.desiredReplicas)) < 1.0)
  # The counts that the settings leave alone: by the tolerance, by the formula, or at a bound.
  # A rest is judged by these and not by the HPA's spec, since a correction that changes nothing writes no new status.
  fitting: >-
    settings == null ? [] : lists.range(settings.max + 1).filter(n, n > 0 && n >= settings.min)
      .map(n, {'n': n, 'percent': int(millicores) / n * 100 / settings.request})
      .filter(c, math.abs(c.percent - settings.cpu) * 10 <= settings.cpu
        || (c.n == settings.max || c.n * c.percent <= c.n * settings.cpu)
          && (c.n == settings.min || c.n * c.percent > (c.n - 1) * settings.cpu))
  rests: >-
    steady.filter(s, settings == null
      ? s.conditions.exists(c, c.reason == 'ReadyForNewScale')
        && !s.conditions.exists(c, c.reason in ['ScaleUpLimit', 'ScaleDownLimit'])
      : {'n': s.desiredReplicas, 'percent': s.currentMetrics[0].resource.current.?averageUtilization.orValue(-1)} in fitting)
  rest: rests[size(rests) - 1]
  targets: >-
    deployments.filter(d, live.exists(h, includes(h.spec.scaleTargetRef, {'kind': 'Deployment', 'name': d.metadata.name})))
  loads: targets.map(d, d.metadata.?annotations.orValue({}))
  stuck: live.filter(h, h.status in steady)
  held: stuck.filter(h, h.status.conditions.exists(c, c.reason == 'ScaleDownStabilized'))
  obstacle: >-
    settings == null || size(rests) > 0 ? ''
    : size(live) == 0 ? 'gone'
    : size(targets) == 0 ? 'target'
    : !alike(loads[0][?'labrun/total-cpu'].orValue(''), string(millicores) + 'm') ? 'load'
    : !alike(loads[0][?'labrun/cpu'].orValue('0'), 0) ? 'extra'
    : targets[0].spec.replicas == 0 ? 'zero'
    : !alike(targets[0].spec.template.spec.containers.map(c, c.resources.?requests.?cpu.orValue('')), [string(settings.request) + 'm']) ? 'request'
    : stuck.exists(h, h.spec.minReplicas != settings.min || h.spec.maxReplicas != settings.max
      || h.spec.metrics.map(m, m.?resource.?target.?averageUtilization.orValue(0)) != [settings.cpu]) ? 'spec'
    : held.exists(h, h.spec.?behavior.?scaleDown.?stabilizationWindowSeconds.orValue(300) > 40) ? 'window'
    : ''
checks:
  - title: "Nothing keeps {{ hpa }} from coming to rest under {{ millicores }}m"
    that: obstacle == ''
    # With a wait, however short, this is not shown beside an earlier failure that causes it.
    wait: 1
    message: "The HPA {{ hpa }} has not come to rest under a total load of {{ millicores }}m as the task describes it."
    mistakes:
      - when: obstacle == 'gone'
        message: There is no such HPA now. Make it again. `labrun reset` with this step's number does that too.
      - when: obstacle == 'target'
        message: Its scaleTargetRef names no Deployment that exists.
      - when: obstacle == 'load'
        message: The Deployment that it targets has another load now. Set this one, and leave it until REPLICAS stops changing.
      - when: obstacle == 'extra'
        message: Its Deployment also has the annotation labrun/cpu, which adds to the load. Remove that one.
      - when: obstacle == 'zero'
        message: An HPA leaves a Deployment with 0 replicas alone. Scale it to 1 or more.
      - when: obstacle == 'request'
        message: "Each Pod must have one container{% if settings %}, with a CPU request of {{ settings.request }}m{% endif %}."
      - when: obstacle == 'spec'
        message: >-
          Correct the HPA{% if settings %}: it must allow {{ settings.min }} to {{ settings.max }} replicas, and aim at
          {{ settings.cpu }}% CPU alone{% endif %}.
      - when: obstacle == 'window'
        message: Its scale-down window, which is a long one now, is holding it back. Shorten it, or let it pass.
    look: &look kubectl describe hpa {{ hpa }}
  - title: "{{ hpa }} came to rest under {{ millicores }}m"
    that: size(rests) > 0
    wait: 40
    message: >-
      The HPA {{ hpa }} has not come to rest under a total load of {{ millicores }}m. Leave that load on it until
      REPLICAS stops changing.
    mistakes:
      - when: size(held) > 0
        message: Its scale-down window is still holding it back.
      - when: stuck.exists(h, h.status.conditions.exists(c, c.reason in ['ScaleUpLimit', 'ScaleDownLimit']))
        message: A policy under its `behavior` is holding it back.
    look: *look
  - title: "{{ key }} is the number of replicas that the controller chose"
    actual: answer['{{ key }}']
    equals: rest.desiredReplicas
    message: "That is not where {{ hpa }} came to rest under {{ millicores }}m."
    mistakes:
      - { when: "quantity(answer[key]) > double(rest.desiredReplicas)", message: "{{ too_many }}" }
      - { when: "quantity(answer[key]) < double(rest.desiredReplicas)", message: "{{ too_few }}" }
    look: *look
  - title: "{{ usage_key }} is what each Pod then used"
    if: usage_key != null
    actual: answer['{{ usage_key }}']
    equals: rest.currentMetrics[0].resource.current.averageValue
    message: "That is not what each Pod used once {{ hpa }} was at rest. The Pods share the load."
    mistakes:
      - when: alike(answer[usage_key] + 'm', rest.currentMetrics[0].resource.current.averageValue)
        message: Without the m, the number is whole CPUs.
    look: *look
  - title: "{{ percent_key }} is the utilisation that the controller then saw"
    if: percent_key != null
    actual: answer['{{ percent_key }}'].replace('%', '').trim()
    equals: rest.currentMetrics[0].resource.current.averageUtilization
    message: "That is not the utilisation of {{ hpa }} at rest. It is one Pod's usage, as a percentage of its request."
    look: *look
