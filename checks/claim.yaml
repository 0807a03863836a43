format: 1
about: A PersistentVolumeClaim asks for this storage, is bound, and perhaps is mounted by a workload.
params:
  name: { about: The claim's name. }
  size: { about: "What it asks for, as a quantity.", default: null }
  modes: { about: "All of its access modes, such as [ReadWriteOnce] or [RWO].", default: null }
  class: { about: "Its StorageClass, or '' for none.", default: null }
  volume: { about: The PersistentVolume that it must be bound to., default: null }
  bound: { about: Whether it must be bound., default: true }
  workload: { about: "What mounts it, such as Deployment/web.", default: null }
  path: { about: "Where. By default anywhere.", default: null }
  read_only: { about: "Whether that mount is read-only. With null, either will do.", default: null }
  container: { about: "The name of a container. By default any one will do.", default: null }
  wait: { about: Seconds to wait for a volume., default: 20 }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  claim: { object: { kind: "PersistentVolumeClaim/{{ name }}", namespace: "{{ namespace }}" } }
  user: { object: { kind: "{% if workload %}{{ workload }}{% else %}PersistentVolumeClaim/{{ name }}{% endif %}", namespace: "{{ namespace }}" } }
checks:
  - id: request
    title: The claim {{ name }} asks for the storage that the task names
    why: "whyNot('claim-request', {'claim': claim, 'size': size, 'modes': modes, 'class': class})"
    look: &look kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe pvc {{ name }}
  - id: mounted
    if: workload != null
    title: "{% if workload %}{{ workload }}{% endif %} mounts the claim {{ name }}{% if path %} at {{ path }}{% endif %}"
    why: "whyNot('claim-mounted', {'workload': user, 'claim': name, 'container': container, 'path': path, 'read_only': read_only})"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe {% if workload %}{{ workload }}{% endif %}
  - id: bound
    if: bound || volume != null
    title: "The claim {{ name }} is bound{% if volume %} to {{ volume }}{% endif %}"
    why: "whyNot('claim-bound', {'claim': claim, 'volume': volume})"
    wait: "{{ wait }}"
    look: *look
