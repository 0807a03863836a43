# The quickest lab that has a set-up, a starter file, manifests and answers that hold a uid.
format: 1
id: notes
namespace: notes

steps:
  - id: first
    manifests:
      - { path: first.yaml, objects: [ConfigMap/first] }
    files: [first.txt]
    evidence:
      note: { file: { path: first.yaml, as: applied } }
      answer: { file: { path: first.txt, as: key-value } }
    checks:
      - title: uid is that of the ConfigMap
        actual: answer.uid
        equals: note.metadata.uid
  - id: second
    manifests:
      - { path: second.yaml, objects: [ConfigMap/second] }
    files: [second.txt]
    evidence:
      note: { file: { path: second.yaml, as: applied } }
      answer: { file: { path: second.txt, as: key-value } }
    checks:
      - title: uid is that of the ConfigMap
        actual: answer.uid
        equals: note.metadata.uid
