# yaml-language-server: $schema=.schema/lab.json
format: 1
id: my-lab
namespace: my-lab
needs: [nodes]

variables:
  # Each learner gets one of these, in the text, the solution and the checks alike.
  replicas: { range: [2, 5] }

# No container runs on simulated nodes, so say what each image does. No other can be pulled.
simulate:
  images:
    "nginx:1.*": { listens: { 80: [/] }, logs: ready for connections }

steps:
  # The task is in text/en/deploy.md, and your own answer in steps/deploy/solve.sh.
  - id: deploy
    # How the cluster must be now, however it got so.
    objects:
      Deployment/web:
        spec: { template: { spec: { containers: [{ image: "nginx:1.27" }] } } }
        ready: "{{ replicas }}"

  - id: replace
    checks:
      # What the learner did. `gone` names the Pod as it was then.
      - happened: { delete: pods/web-* }
        as: gone
    # What they found out. The right answer comes from their own cluster.
    answers:
      gone.txt:
        POD: { name: gone.metadata.name }
