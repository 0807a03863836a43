# Grades every hand-in in submissions/ on several runners. Copy it to .github/workflows/ in a repository that only instructors can read.
# Set the variables LABRUN_GIT (labrun's Git URL) and LABRUN_REV (a commit) in the repository or its organisation.
name: Grade the class in shards

on: workflow_dispatch

permissions:
  contents: read

env:
  LAB: op-scale
  LABRUN_GIT: ${{ vars.LABRUN_GIT }}
  LABRUN_REV: ${{ vars.LABRUN_REV }}

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - id: cache
        uses: actions/cache@v5
        with:
          key: labrun-${{ env.LABRUN_REV }}-${{ env.LAB }}
          path: |
            ~/.cargo/bin/labrun
            ~/.cache/labrun
      - name: Install labrun and the lab's programs
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --git "${LABRUN_GIT:?}" --rev "${LABRUN_REV:?}" labrun
          labrun setup "$LAB"
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # A shard fails only if the environment or the lab did. "Re-run failed jobs" then grades only that shard again.
      - name: Grade
        run: labrun grade "$LAB" submissions/* --require-hand-in --shard "$SHARD/$SHARDS" --exit-zero --reveal --output "shard-$SHARD.json"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: grade
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/cache/restore@v5
        with:
          key: labrun-${{ env.LABRUN_REV }}-${{ env.LAB }}
          path: |
            ~/.cargo/bin/labrun
            ~/.cache/labrun
          fail-on-cache-miss: true
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge
        run: labrun report shard-*.json --exit-zero --reveal --output class.json --output class.html --output class.csv
      - uses: actions/upload-artifact@v7
        with:
          name: reports
          path: class.*
