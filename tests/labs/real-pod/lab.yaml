format: 1
id: real-pod
namespace: default
needs: [pods]
images: ["busybox:local"]

steps:
  - id: run
    manifests:
      - { path: pod.yaml, objects: [Pod/greeter] }
    files: [greeting.txt]
    evidence:
      pod: { object: { apiVersion: v1, kind: Pod, name: greeter } }
      log: { object: { apiVersion: v1, kind: Pod, name: greeter, subresource: log } }
      answer: { file: { path: greeting.txt, as: text } }
    checks:
      - title: The Pod is ready
        that: condition(pod, 'Ready').status == 'True'
        wait: 120
        message: greeter is not ready.
        look: kubectl describe pod greeter
      - title: greeting.txt holds what the container printed
        actual: squeeze(answer)
        equals: squeeze(log)
        message: That is not what greeter printed.
        look: kubectl logs greeter
