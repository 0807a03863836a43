format: 1
about: An HPA reported a condition at some moment, and a key=value file records it as TYPE=status/reason.
params:
  hpa: { about: The HPA's name. }
  file: { about: The learner's file. }
  condition_type: { about: "The condition's type, which is also the key in the file." }
  moment: { about: "CEL that picks the moment, over the HPA's status `s` and that condition `c`." }
  when: { about: "The moment in words, to follow \"what it reported\"." }
  message_key: { about: "The key for the condition's message, if the file holds that too.", default: null }
evidence:
  statuses: { history: { resource: horizontalpodautoscalers, name: "{{ hpa }}", subresource: status, by: controller } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  reports: >-
    statuses.filter(e, e.ok).map(e, e.response.status).map(s,
      s.?conditions.orValue([]).filter(c, c.type == condition_type && ({{ moment }}))).flatten()
checks:
  - title: "{{ hpa }} reported {{ condition_type }} {{ when }}"
    that: size(reports) > 0
    wait: 40
    message: "The history has no {{ condition_type }} condition of {{ hpa }} from {{ when }}."
    look: &look kubectl describe hpa {{ hpa }}
  - title: "{{ condition_type }} is that condition's status and reason"
    actual: answer['{{ condition_type }}']
    oneOf: reports.map(c, c.status + '/' + c.reason)
    message: "That is not what {{ hpa }} reported {{ when }}."
    mistakes:
      - when: "!answer[condition_type].contains('/')"
        message: Write the status and the reason with a / between them.
      - when: >-
          statuses.exists(e, e.ok && e.response.status.?conditions.orValue([]).exists(c,
            c.type == condition_type && c.status + '/' + c.reason == answer[condition_type]))
        message: It did report that, but at another moment. `labrun reset` with this step's number takes you back.
    look: *look
  - title: "{{ message_key }} is that condition's message"
    if: message_key != null
    actual: squeeze(answer['{{ message_key }}'])
    oneOf: reports.map(c, squeeze(c.message))
    message: "That is not the message of {{ condition_type }} on {{ hpa }}, word for word."
    look: *look
