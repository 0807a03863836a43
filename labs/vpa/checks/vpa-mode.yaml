format: 1
about: A manifest's VerticalPodAutoscaler is applied, on the Deployment of its own name and in this mode.
params:
  manifest: { about: The manifest that holds the VPA. }
  workload: { about: The name of the VPA and of its Deployment. }
  mode: { about: Its updateMode. }
evidence:
  vpa: { file: { path: "{{ manifest }}", as: applied, object: "VerticalPodAutoscaler/{{ workload }}" } }
checks:
  - title: "{{ manifest }} targets the Deployment {{ workload }} in the mode {{ mode }}"
    actual: vpa.spec
    has:
      targetRef: { apiVersion: apps/v1, kind: Deployment, name: "{{ workload }}" }
      updatePolicy: { updateMode: "{{ mode }}" }
    mistakes:
      - when: "!has(vpa.spec.updatePolicy)"
        message: Without a mode a VPA evicts Pods, as Recreate does.
      - when: vpa.spec.updatePolicy.updateMode == 'Auto'
        message: Auto is deprecated. Name the mode that you mean.
