# Grades every hand-in in submissions/, each a zip or a folder with hand-in.labrun.
# Copy it to .github/workflows/ in a repository that only instructors can read.
# Replace OWNER/labrun@VERSION with labrun's repository, and a version tag or a commit. See docs/instructor/ci.md.
name: Grade the class

on: workflow_dispatch

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # With --exit-zero, the job fails only if the environment or the lab did.
      - uses: OWNER/labrun@VERSION
        with:
          lab: op-scale
          submissions: submissions/*
          args: >-
            --require-hand-in --exit-zero --reveal
            --format json --output class.json
            --format html --output class.html
            --format csv --output class.csv
            --format github
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: class.*
