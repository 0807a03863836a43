format: 1
about: A test holds for the overlay's kustomization. It is read, and never built.
params:
  test: { about: CEL over the document `overlay`. }
  message: { about: What is wrong when it does not hold. }
files: [planner/staging/kustomization.yaml]
evidence:
  overlay: { file: { path: planner/staging/kustomization.yaml, as: yaml } }
checks:
  - { id: test, title: The overlay is as the task asks, that: "{{ test }}", message: "{{ message }}" }
