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
evidence:
  statuses: { history: { resource: horizontalpodautoscalers, name: "{{ hpa }}", subresource: status, by: controller } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  # At rest, the controller wants the replicas that there are, no window holds it back, and it has measured them all.
  rests: >-
    statuses.filter(e, e.ok).map(e, e.response.status).filter(s,
      s.?currentReplicas.orValue(0) == s.desiredReplicas
      && s.?conditions.orValue([]).exists(c, c.reason == 'ReadyForNewScale')
      && s.?currentMetrics[?0].?resource.?current.?averageValue.hasValue()
      && math.abs(quantity(s.currentMetrics[0].resource.current.averageValue) * 1000.0
        - double(millicores) / double(s.desiredReplicas)) < 1.0)
  rest: rests[size(rests) - 1]
checks:
  - title: "{{ hpa }} came to rest under {{ millicores }}m"
    that: size(rests) > 0
    wait: 40
    message: >-
      The HPA {{ hpa }} has not come to rest under a total load of {{ millicores }}m. Set that load, and leave it until
      REPLICAS stops changing.
    mistakes:
      - when: statuses.reverse()[0].response.status.conditions.exists(c, c.reason == 'ScaleDownStabilized')
        message: Its scale-down window is still holding it back.
    look: &look kubectl describe hpa {{ hpa }}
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
