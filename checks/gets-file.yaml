format: 1
about: A container that starts now gets a file from a ConfigMap, a Secret or the downward API, by any route.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  path: { about: "The file's path in the container. With a slash at its end it is a folder, and any file in that will do." }
  content: { about: "Its text, apart from line breaks at the end. By default any will do.", default: null }
  from: { about: "Where it must come from: ConfigMap/NAME, Secret/NAME, or a field such as metadata.labels.", default: null }
  key: { about: The key there., default: null }
  read_only: { about: "Whether the mount must say `readOnly: true`.", default: false }
  container: { about: "The name of a container. By default any one will do.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
  config_maps: { object: { kind: ConfigMap, namespace: "{{ namespace }}" } }
  # Under this name, a hand-in keeps only what the workload reads.
  secrets_of_files: { object: { kind: Secret, namespace: "{{ namespace }}" } }
checks:
  - id: file
    title: "{% if container %}The container {{ container }} of {% endif %}{{ workload }} gets {{ path }}{% if from %} from {{ from }}{% endif %}"
    why: >-
      whyNot('gets-file', {'workload': object, 'config_maps': config_maps, 'secrets': secrets_of_files,
        'container': container, 'path': path, 'content': content, 'from': from, 'key': key, 'read_only': read_only})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe {{ workload }}
