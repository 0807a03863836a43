format: 1
id: settings
namespace: lab

variables:
  # Each learner gets one of these, in the text, the solution and the checks alike.
  colour: { choice: [amber, teal, violet, olive] }

steps:
  # The task is in text/en/create.md, and the solution in steps/create/.
  - id: create
    manifests:
      - { path: settings.yaml, objects: [ConfigMap/settings] }
    evidence:
      # The object as the API server stored it when the learner applied this file.
      settings: { file: { path: settings.yaml, as: applied } }
    checks:
      - title: The ConfigMap holds the colour, and is immutable
        actual: settings
        has:
          data: { colour: "{{ colour }}" }
          immutable: true

  - id: refusal
    files: [refusal.txt]
    evidence:
      # What the learner asked of the API server, and what it answered.
      writes: { history: { resource: configmaps, name: settings, verbs: [write] } }
      saved: { file: { path: refusal.txt, as: text } }
    let:
      refusals: writes.filter(e, e.code == 422)
    checks:
      - title: A change to the ConfigMap was tried and refused
        that: size(refusals) > 0
        message: The history has no refused change to the ConfigMap settings.
      # tests.yaml names this check by its id.
      - id: reason-saved
        title: refusal.txt holds the reason that the server gave
        # kubectl words the start of the message in its own way.
        that: "refusals.exists(e, saved.contains(e.error.split('is invalid: ')[1]))"
        message: The server's reason is not in this file, word for word.
        mistakes:
          - when: "!saved.contains('invalid')"
            message: kubectl prints errors on stderr; save them with 2>.
