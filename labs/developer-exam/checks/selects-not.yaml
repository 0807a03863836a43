format: 1
about: A Service would not select a Deployment's Pods, even while that has none.
params:
  service: { about: The Service's name. }
  deployment: { about: The Deployment's name. }
  namespace: { about: Where they are. }
evidence:
  front: { object: { kind: "Service/{{ service }}", namespace: "{{ namespace }}" } }
  deployments: { object: { kind: Deployment, namespace: "{{ namespace }}" } }
checks:
  - id: selector
    title: Service/{{ service }} does not select the Pods of Deployment/{{ deployment }}
    that: >-
      !deployments.exists(it, it.metadata.name == deployment && includes(it.spec.template.metadata.labels, front.spec.?selector.orValue({})))
    message: The selector of Service/{{ service }} matches the Pod template of Deployment/{{ deployment }}.
    look: kubectl -n {{ namespace }} get services,deployments -o wide
