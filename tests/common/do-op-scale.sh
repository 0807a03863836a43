#!/usr/bin/env bash
# usage: labrun exec -- do-op-scale.sh [STEPS]
# Does the first steps of op-scale, by default all of them, with the learner's own commands and not with `labrun solve`.
set -euo pipefail
lab=$(dirname "$0")/../../labs/op-scale
for step in $(sed -n 's/^  - id: //p' "$lab/lab.yaml" | head -n "${1:-8}"); do
  [ ! -d "$lab/steps/$step/solution" ] || install -t . "$lab/steps/$step/solution"/*
  bash -euo pipefail "$lab/steps/$step/solve.sh"
done
