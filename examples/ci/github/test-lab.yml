# Tests a lab, or a folder of Killercoda scenarios, on every push. Copy it to .github/workflows/ in the repository where you write it.
# Replace OWNER/labrun@VERSION with labrun's repository, and a version tag or a commit. See docs/instructor/ci.md.
name: Test the lab

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Allow sandboxes, which only Killercoda scenarios need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: OWNER/labrun@VERSION
        with:
          command: test
          lab: ./my-lab
