# A small lab for testing `grade` itself.
format: 1
id: greeting
namespace: greeting
workloads: false
steps:
  - id: configure
    manifests:
      - { path: config.yaml, objects: [ConfigMap/words] }
    evidence:
      config: { file: { path: config.yaml, as: applied } }
      secrets: { object: { apiVersion: v1, kind: Secret } }
    checks:
      - title: The greeting is hello
        actual: config.data.greeting
        is: hello
      - title: There is no Secret
        that: size(secrets) == 0
  - id: greet
    files: [greet.sh]
    evidence:
      runs: { run: { script: greet.sh, timeout: 15, cases: [{}] } }
    checks:
      - title: The script prints the greeting
        each: runs
        that: item.limit == '' && item.stdout == 'hello'
        show: { stdout: item.stdout, limit: item.limit }
