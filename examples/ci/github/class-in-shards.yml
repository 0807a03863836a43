# Grades every hand-in in submissions/ on several runners. Copy it to .github/workflows/ in a repository that only instructors can read.
# Replace OWNER/labrun@VERSION, twice, with labrun's repository and a version tag or a commit. See docs/instructor/ci.md.
name: Grade the class in shards

on: workflow_dispatch

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # A shard fails only if the environment or the lab did. "Re-run failed jobs" then grades only that shard again.
      - uses: OWNER/labrun@VERSION
        with:
          lab: op-scale
          submissions: submissions/*
          args: >-
            --require-hand-in --exit-zero --reveal
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} --output shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: grade
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/labrun@VERSION
        with:
          command: install
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - run: labrun report shard-*.json --exit-zero --reveal --output class.json --output class.html --output class.csv
      - uses: actions/upload-artifact@v7
        with:
          name: reports
          path: class.*
