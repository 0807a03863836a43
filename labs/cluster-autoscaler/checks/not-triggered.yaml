format: 1
about: A key=value file's MESSAGE is what the autoscaler told a Deployment's Pods when it added no node for them.
params:
  workload: { about: The Deployment's name. }
  file: { about: The learner's file. }
evidence:
  events: { history: { resource: events, by: node-pools } }
  answer: { file: { path: "{{ file }}", as: key-value } }
let:
  said: >-
    events.filter(e, e.ok && e.response.reason == 'NotTriggerScaleUp' && e.response.involvedObject.name.startsWith(workload))
      .map(e, e.response.message)
checks:
  - title: MESSAGE is the autoscaler's own
    actual: squeeze(answer.MESSAGE)
    oneOf: said
    message: "That is not the message of the NotTriggerScaleUp event on a Pod of {{ workload }}, word for word."
    mistakes:
      - when: answer.MESSAGE.contains('nodes are available')
        message: That is the scheduler's message. The autoscaler's is in another event.
      - when: events.exists(e, e.ok && e.response.message == answer.MESSAGE)
        message: The autoscaler said that of another Pod, or in another event.
    look: kubectl get events --field-selector reason=NotTriggerScaleUp
