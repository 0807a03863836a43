format: 1
about: A file of the shared base says what it said at the start.
params:
  path: { about: The file. }
  content: { about: Its document. }
files: ["{{ path }}"]
evidence:
  document: { file: { path: "{{ path }}", as: yaml } }
checks:
  - id: content
    title: "{{ path }} is as it was"
    that: alike(document, content)
    message: "{{ path }} was changed, and the task asks you to leave the base as it is."
