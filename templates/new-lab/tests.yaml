# yaml-language-server: $schema=.schema/tests.json
format: 1
variants:
  # A mistake that you expect, and the step that it must cost.
  made-up-name:
    write: { gone.txt: "POD=web-1\n" }
    fails: [replace]
