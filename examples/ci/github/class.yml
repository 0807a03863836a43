# Grades every hand-in in submissions/, each a zip or a folder with hand-in.labrun. Copy it to .github/workflows/ in a repository that only instructors can read.
# Set the variables LABRUN_GIT (labrun's Git URL) and LABRUN_REV (a commit) in the repository or its organisation.
name: Grade the class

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
      # The job fails only if the environment or the lab did.
      - name: Grade
        run: |
          mkdir -p reports
          labrun grade "$LAB" submissions/* --require-hand-in --exit-zero --reveal \
            --format json --output reports/class.json \
            --format html --output reports/class.html \
            --format csv --output reports/class.csv \
            --format github
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: reports
