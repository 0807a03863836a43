format: 1
about: These security settings are in force for a workload's containers, whether the Pod or the container sets them.
params:
  workload: { about: "Such as Deployment/web or Pod/client." }
  run_as_user: { about: The user's number., default: null }
  run_as_group: { about: The group's number., default: null }
  run_as_non_root: { about: Whether the kubelet refuses to start it as root., default: null }
  fs_group: { about: The group that owns its volumes., default: null }
  read_only_root_filesystem: { about: Whether its own files are read-only., default: null }
  allow_privilege_escalation: { about: Whether a process can gain privileges., default: null }
  privileged: { about: Whether it is privileged., default: null }
  seccomp_profile: { about: "The profile's type, such as RuntimeDefault.", default: null }
  add: { about: "The capabilities that it adds, and no others.", default: null }
  drop: { about: "Capabilities that it must drop. With ALL, it may add only those under `add`.", default: null }
  container: { about: "The name of a container. By default it must hold for each.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "{{ workload }}", namespace: "{{ namespace }}" } }
let:
  settings: >-
    {'runAsUser': run_as_user, 'runAsGroup': run_as_group, 'runAsNonRoot': run_as_non_root, 'fsGroup': fs_group,
      'readOnlyRootFilesystem': read_only_root_filesystem, 'allowPrivilegeEscalation': allow_privilege_escalation,
      'privileged': privileged, 'seccompProfile': seccomp_profile}
checks:
  - id: settings
    title: "{% if container %}The container {{ container }} of {% endif %}{{ workload }} has the security context that the task asks for"
    why: "whyNot('security-context', {'workload': object, 'container': container, 'settings': settings, 'add': add, 'drop': drop})"
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} get {{ workload }} -o yaml
