# Grades the repository that it is in, on every push. Copy it to .github/workflows/ in the learners' template.
# Learners run `labrun submit --git`, and commit hand-in.labrun with their files.
# Set the variables LABRUN_GIT (labrun's Git URL) and LABRUN_REV (a commit) in the repository or its organisation.
name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

env:
  LAB: op-scale
  LABRUN_GIT: ${{ vars.LABRUN_GIT }}
  LABRUN_REV: ${{ vars.LABRUN_REV }}

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - id: cache
        uses: actions/cache/restore@v5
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
      # Saved here because a job that fails, as this one does until the lab is done, saves no cache at its end.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          key: ${{ steps.cache.outputs.cache-primary-key }}
          path: |
            ~/.cargo/bin/labrun
            ~/.cache/labrun
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Grade
        run: labrun grade "$LAB" . --require-hand-in --format github
