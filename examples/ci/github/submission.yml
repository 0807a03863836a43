# Grades the repository that it is in, on every push. Copy it to .github/workflows/ in the learners' template.
# Learners run `labrun submit --git`, and commit hand-in.labrun with their files.
# Replace OWNER/labrun@VERSION with labrun's repository, and a version tag or a commit. See docs/instructor/ci.md.
name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/labrun@VERSION
        with:
          lab: op-scale
          args: --require-hand-in --format github
