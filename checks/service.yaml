format: 1
about: A Service has this type and port, and selects a workload's Pods and no others.
params:
  name: { about: The Service's name. }
  type: { about: "ClusterIP, NodePort, LoadBalancer, ExternalName, or Headless for `clusterIP: None`.", default: null }
  port: { about: "One of its ports. For several, use the check once for each.", default: null }
  target_port: { about: "Where that leads. A number and the name of a containerPort with that number are the same.", default: null }
  node_port: { about: That port's nodePort., default: null }
  port_name: { about: That port's name., default: null }
  protocol: { about: That port's protocol., default: TCP }
  selects: { about: "A workload, such as Deployment/web.", default: null }
  only: { about: Whether it must select no other Pod., default: true }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  service: { object: { kind: "Service/{{ name }}", namespace: "{{ namespace }}" } }
  selected: { object: { kind: "{% if selects %}{{ selects }}{% else %}Service/{{ name }}{% endif %}", namespace: "{{ namespace }}" } }
  pods: { object: { kind: Pod, namespace: "{{ namespace }}" } }
checks:
  - id: type
    title: "Service/{{ name }} {% if type %}is of the type {{ type }}{% else %}exists{% endif %}"
    why: "whyNot('service-type', {'service': service, 'wanted': {% if type %}'{{ type }}'{% else %}null{% endif %} })"
    look: &look kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe service {{ name }}
  - id: port
    if: "[port, target_port, node_port, port_name].exists(asked, asked != null)"
    title: "Service/{{ name }} has {% if port %}the port {{ port }}{% else %}a port{% endif %}, set as the task asks"
    why: >-
      whyNot('service-port', {'service': service, 'workload': selects == null ? null : selected, 'pods': pods,
        'port': port, 'target_port': target_port, 'node_port': node_port, 'name': port_name, 'protocol': protocol})
    look: *look
  - id: selector
    if: selects != null
    title: "Service/{{ name }} selects the Pods of {% if selects %}{{ selects }}{% endif %}"
    why: "whyNot('service-selects', {'service': service, 'workload': selected, 'pods': pods, 'only': only})"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} get pods --show-labels
