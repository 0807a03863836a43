format: 1
about: A manifest's HorizontalPodAutoscaler is applied, with this target, these bounds and one CPU utilisation goal.
params:
  manifest: { about: The manifest that holds the HPA. }
  target: { about: "Its scaleTargetRef: apiVersion, kind and name." }
  min: { about: Its minReplicas. }
  max: { about: Its maxReplicas. }
  cpu: { about: Its averageUtilization of CPU. }
evidence:
  hpa: { file: { path: "{{ manifest }}", as: applied, object: HorizontalPodAutoscaler } }
checks:
  - title: "{{ manifest }} targets {{ target.kind }} {{ target.name }}, from {{ min }} to {{ max }} replicas"
    actual: hpa
    has:
      apiVersion: autoscaling/v2
      spec: { scaleTargetRef: "{{ target }}", minReplicas: "{{ min }}", maxReplicas: "{{ max }}" }
  - title: "{{ manifest }} aims at {{ cpu }}% CPU"
    actual: hpa
    has:
      spec:
        metrics:
          - type: Resource
            resource: { name: cpu, target: { type: Utilization, averageUtilization: "{{ cpu }}" } }
  - title: "{{ manifest }} has no other metric"
    that: size(hpa.spec.metrics) == 1
    message: The task asks for the CPU metric alone.
