# What the commands in ../cases.py really do, said as an instructor would say it.
format: 1
id: kubelet
namespace: default
needs: [nodes]
simulate:
  images:
    "busybox:1000": { user: 1000, commands: { "sh -c echo broken; exit 3": { exits: 3, logs: broken } } }
    "busybox:nobody": { user: nobody }
    "busybox:local":
      commands:
        "sleep 3600": { exits: never }
        "sh -c exit 0": { exits: 0 }
        "sh -c sleep 5": { exits: 0, after: 5s }
        "sh -c echo broken; exit 3": { exits: 3, logs: broken }
        "false": { exits: 1 }
        "*absent": { not_found: true }
        "sh -c head -c 200m *": { memory: 200Mi }
        "sh -c test -n *": { needs_env: [URL] }
        "sh -c test -f *": { needs_files: [/v/COLOUR] }
        "sh -c test * = db:5432 *": { needs_env: { URL: "db:5432" } }
        "sh -c sleep 30; * httpd *": { listens: { 8080: [/healthz] }, starts_after: 30s }
        "* httpd *": { listens: { 8080: [/healthz] } }
steps:
  - id: note
    files: [note.txt]
    evidence: { note: { file: { path: note.txt, as: text } } }
    checks: [{ title: The note says yes, actual: note, is: "yes" }]
