# Everyday tasks, checked without care for the odd cases. The engine has to get those right by itself.
format: 1
id: kiosk
namespace: kiosk
needs: [nodes]

variables:
  colour: { name: hue }

steps:
  - id: mend
    manifests:
      - { path: till.yaml, objects: [Deployment/till] }
    evidence:
      till: { object: { apiVersion: apps/v1, kind: Deployment, name: till } }
    checks:
      - title: The till is ready
        that: till.status.readyReplicas == 1 && till.spec.replicas == 1
        wait: 12

  - id: expose
    manifests:
      - { path: service.yaml, objects: [Service/till] }
    evidence:
      slices: { object: { apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, selector: kubernetes.io/service-name=till } }
    checks:
      - title: The Service has an endpoint
        that: slices.exists(slice, size(slice.endpoints) == 1)
        wait: 12
        message: Its selector matches no Pod. Run `labrun reset 2` to begin again.

  - id: settle
    manifests:
      - { path: settings.yaml, objects: [ConfigMap/settings] }
      - { path: job.yaml, objects: [Job/stock] }
    evidence:
      settings: { file: { path: settings.yaml, as: applied } }
      job: { file: { path: job.yaml, as: applied } }
    checks:
      - title: The settings have the colour and the size
        actual: settings.data
        has: { colour: "{{ colour }}", size: small }
      - title: The Job is never tried again
        actual: job.spec
        has: { backoffLimit: 0 }

  # The history cannot be taken back, so a wrong Service above changes the answer on the same cluster.
  - id: count
    files: [count.txt]
    evidence:
      writes: { history: { resource: services, name: till, verbs: [write] } }
      answer: { file: { path: count.txt, as: key-value } }
    checks:
      - title: FIRST_APP is what the Service first selected
        actual: answer.FIRST_APP
        equals: writes.filter(e, e.ok)[0].response.spec.selector.app
