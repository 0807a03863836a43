format: 1
about: A container that starts now gets an environment variable, by any route.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  name: { about: The variable. }
  value: { about: "Its value. By default any will do.", default: null }
  from: { about: "Where it must come from: ConfigMap/NAME, Secret/NAME, or a field such as metadata.name.", default: null }
  key: { about: The key there., default: null }
  container: { about: "The name of a container. By default any one will do.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
  config_maps: { object: { kind: ConfigMap, namespace: "{{ namespace }}" } }
  # Under this name, a hand-in keeps only what the workload reads.
  secrets_of_variables: { object: { kind: Secret, namespace: "{{ namespace }}" } }
checks:
  - id: variable
    title: "{% if container %}The container {{ container }} of {% endif %}{{ workload }} gets the variable {{ name }}{% if from %} from {{ from }}{% endif %}"
    why: >-
      whyNot('gets-env', {'workload': object, 'config_maps': config_maps, 'secrets': secrets_of_variables,
        'container': container, 'name': name, 'value': value, 'from': from, 'key': key})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe {{ workload }}
