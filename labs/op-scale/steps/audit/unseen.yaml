# What the audit script is tried on. The sound kind keeps its count under an unusual name, and the faulty one's
# path names a field that its schema allows and its object lacks, so the definitions alone cannot tell them apart.
{% for case in [
  {"name": sound, "field": "size", "path": ".spec.size", "selector": true},
  {"name": bare, "field": "replicas", "path": ".spec.replicas", "selector": false},
  {"name": faulty, "field": "replicas", "path": ".spec.count", "selector": true},
] %}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: {{ case.name }}s.scale.labhub.io }
spec:
  group: scale.labhub.io
  scope: Namespaced
  names: { kind: {{ case.name | capitalize }}, plural: {{ case.name }}s }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                {{ case.field }}: { type: integer }
                count: { type: integer }
            status:
              type: object
              properties:
                replicas: { type: integer }
                selector: { type: string }
      subresources:
        status: {}
        scale:
          specReplicasPath: {{ case.path }}
          statusReplicasPath: .status.replicas
          {% if case.selector %}labelSelectorPath: .status.selector{% endif %}
---
apiVersion: scale.labhub.io/v1
kind: {{ case.name | capitalize }}
metadata: { name: {{ instance }}{{ loop.index }} }
spec: { {{ case.field }}: 2 }
{% endfor %}
