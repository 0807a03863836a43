resources: [../base]
namespace: rehearsal
namePrefix: {{ overlay_prefix }}-
images:
  - name: planner
    newTag: 1.4.{{ overlay_patch }}
replicas:
  - name: planner
    count: {{ overlay_replicas }}
