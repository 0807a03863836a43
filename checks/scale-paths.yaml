format: 1
about: A manifest's CRD is applied, with one version, a replica count in its spec and status, and these paths in its scale subresource.
params:
  manifest: { about: The manifest that holds the CRD. }
  kind: { about: The kind that it defines. }
  version: { about: Its only version., default: v1 }
  spec: { about: Its specReplicasPath., default: .spec.replicas }
  status: { about: Its statusReplicasPath., default: .status.replicas }
  selector: { about: "Its labelSelectorPath, or null for none.", default: .status.selector }
evidence:
  crd: { file: { path: "{{ manifest }}", as: applied, object: CustomResourceDefinition } }
checks:
  - title: "{{ manifest }} defines {{ kind }} in one version, {{ version }}"
    actual: crd.spec
    has:
      scope: Namespaced
      names: { kind: "{{ kind }}" }
      versions: [{ name: "{{ version }}", served: true, storage: true }]
  - title: "{{ kind }} has no other version"
    that: size(crd.spec.versions) == 1
    message: "The task asks for one version, {{ version }}, and no other."
  - title: "The schema of {{ kind }} declares its replica counts"
    actual: crd.spec.versions[0].schema.openAPIV3Schema
    has:
      properties:
        spec: { properties: { replicas: { type: integer } } }
        status: { properties: { replicas: { type: integer } } }
    message: The API server drops any field that the schema does not declare.
  - title: "The schema of {{ kind }} declares its selector"
    if: selector != null
    actual: crd.spec.versions[0].schema.openAPIV3Schema
    has:
      properties:
        status: { properties: { selector: { type: string } } }
    message: The API server drops any field that the schema does not declare.
  - title: "{{ kind }} has the status and scale subresources, with the task's paths"
    actual: crd.spec.versions[0]
    has:
      subresources:
        status: {}
        scale:
          specReplicasPath: "{{ spec }}"
          statusReplicasPath: "{{ status }}"
          labelSelectorPath: "{{ selector }}"
