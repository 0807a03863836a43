format: 1
about: An HPA's condition has reached a status, and a key=value file records it as TYPE=status/reason, as the cluster has it.
params:
  hpa: { about: The HPA's name. }
  file: { about: The learner's file. }
  condition_type: { about: "The condition's type, which is also the key in the file." }
  status: { about: "The status to wait for: \"True\" or \"False\"." }
  message_key: { about: "The key for the condition's message, if the file holds that too.", default: null }
evidence:
  object: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: "{{ hpa }}" } }
  others: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  now: condition(object, condition_type)
checks:
  - title: "{{ hpa }} reports {{ condition_type }}"
    that: now.status == status
    wait: 60
    message: "The HPA controller has not yet settled {{ condition_type }} on {{ hpa }}. It has to find the target first."
    show:
      conditions: object.status.conditions.map(c, c.type + '=' + c.status + '/' + c.reason)
    look: &look kubectl -n {{ namespace }} describe hpa {{ hpa }}
  - title: "{{ condition_type }} is the condition's own status and reason"
    actual: answer['{{ condition_type }}'].replace(' ', '')
    equals: now.status + '/' + now.reason
    message: "That is not what {{ hpa }} reports."
    mistakes:
      - when: answer[condition_type] in ['', '/'] || answer[condition_type].endsWith('/FailedGetScale')
        message: It was read too early, before the controller had found the target. Read it again.
      - when: "!answer[condition_type].contains('/')"
        message: Write the status and the reason with a / between them.
      - when: >-
          others.exists(o, o.metadata.name != hpa
            && o.?status.?conditions.orValue([]).exists(c, c.status + '/' + c.reason == answer[condition_type]))
        message: It looks like the reason on another HPA.
    look: *look
  - title: "{{ message_key }} is the condition's own message"
    if: message_key != null
    actual: squeeze(answer['{{ message_key }}'])
    equals: squeeze(now.message)
    message: "That is not the message of {{ condition_type }} on {{ hpa }}."
    look: *look
