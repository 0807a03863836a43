format: 1
about: An HPA reported a condition at some moment, and a key=value file records it as TYPE=status/reason.
params:
  hpa: { about: The HPA's name. }
  file: { about: The learner's file. }
  condition_type: { about: "The condition's type, which is also the key in the file." }
  moment: { about: "CEL that picks the moment, over the HPA `h`, its status `s` and that condition `c`." }
  when: { about: "The moment in words, to follow \"what it reported\"." }
  again: { about: How to bring that moment about., default: Its conditions say what it is doing now. }
  wait: { about: Seconds to wait for it., default: 40 }
  message_key: { about: "The key for the condition's message, if the file holds that too.", default: null }
evidence:
  statuses: { history: { resource: horizontalpodautoscalers, name: "{{ hpa }}", subresource: status, by: controller } }
  hpas: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  live: hpas.filter(h, h.metadata.name == hpa)
  reports: >-
    (statuses.filter(e, e.ok).map(e, e.response) + live).map(h, [h.status].map(s,
      s.?conditions.orValue([]).filter(c, c.type == condition_type && ({{ moment }}))).flatten()).flatten()
  is_now: >-
    live.exists(h, [h.status].exists(s,
      s.?conditions.orValue([]).exists(c, c.type == condition_type && ({{ moment }}))))
checks:
  - title: "{{ hpa }} reported {{ condition_type }} {{ when }}"
    that: size(reports) > 0
    wait: "{{ wait }}"
    message: "The history does not show what {{ hpa }} reported {{ when }}. {{ again }}"
    look: &look kubectl describe hpa {{ hpa }}
  - title: "{{ condition_type }} is that condition's status and reason"
    actual: answer['{{ condition_type }}']
    oneOf: reports.map(c, c.status + '/' + c.reason)
    message: "That is not what {{ hpa }} reported {{ when }}."
    mistakes:
      - when: "!answer[condition_type].contains('/')"
        message: Write the status and the reason with a / between them.
      - when: is_now
        message: It is still in that state, so read it again.
      - when: "!is_now"
        message: "It has moved on since. {{ again }}"
    look: *look
  - title: "{{ message_key }} is that condition's message"
    if: message_key != null
    # `-o yaml` doubles an apostrophe.
    actual: squeeze(answer['{{ message_key }}']).replace("''", "'")
    oneOf: reports.map(c, squeeze(c.message))
    message: "That is not, word for word, the message that {{ hpa }} gave {{ when }}."
    mistakes:
      - { when: is_now, message: "It is still in that state, so read it again." }
    look: *look
