format: 1
about: A Service's port leads to this port of a workload's Pods. Unlike `service`, it says nothing of the selector.
params:
  service: { about: The Service's name. }
  namespace: { about: Where it is. }
  port: { about: The Service's port. }
  workload: { about: Such as Deployment/web. }
  target_port: { about: The Pods' port. }
evidence:
  front: { object: { kind: "Service/{{ service }}", namespace: "{{ namespace }}" } }
  back: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
checks:
  - id: port
    title: The port {{ port }} of Service/{{ service }} leads to the right port
    why: >-
      front.spec.?clusterIP.orValue('') == 'None' ? 'Service/' + service + ' is headless, so it maps no port to another.'
        : whyNot('service-port', {'service': front, 'workload': back, 'pods': [],
            'port': port, 'target_port': target_port, 'node_port': null, 'name': null, 'protocol': 'TCP'})
    look: kubectl -n {{ namespace }} describe service {{ service }}
