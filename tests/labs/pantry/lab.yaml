# Work that leaves no file, partial credit, and every kind of hidden check.
format: 1
id: pantry
namespace: default
workloads: false
verbatim: [starter/chart]
variables:
  fruit: { choice: [fig, lime, plum, pear] }
  word: { unseen: 8 }
steps:
  - id: stock
    evidence:
      shelf: { object: { apiVersion: v1, kind: ConfigMap, name: shelf } }
    checks:
      - { title: The shelf has the fruit, points: 6, actual: shelf.data.fruit, is: "{{ fruit }}" }
      - { title: The shelf is labelled, points: 3, actual: shelf.metadata.labels, has: { room: pantry } }
      - { title: CONCEALED nothing else is on it, points: 1, hidden: true, that: size(shelf.data) == 1 }
  - id: cook
    evidence:
      cook: { object: { apiVersion: v1, kind: ServiceAccount, name: cook } }
      token: { history: { resource: serviceaccounts, name: cook, subresource: token } }
    checks:
      - { title: The cook has had a token, that: "cook != null && token.exists(e, e.ok)" }
      - use: access
        hidden: true
        with: { user: "system:serviceaccount:default:cook", can: [], cannot: ["get secrets/{{ word }}"] }
  - id: list
    manifests: [{ path: list.yaml, objects: [ConfigMap/list] }]
    files: [echo.sh]
    evidence:
      shopping: { file: { path: list.yaml, as: applied } }
      runs: { run: { script: echo.sh, cases: [{ args: ["{{ word }}"], expect: CONCEALED }] } }
    checks:
      - { title: The list has milk, points: 4, actual: shopping.data.buy, is: milk }
      - { title: It echoes, points: 4, hidden: true, each: runs, that: "item.stdout.trim() == word" }
      - { title: It is short, points: 2, hidden: true, script: short.sh }
