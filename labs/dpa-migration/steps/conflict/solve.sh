#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$LAB_DIR/steps/conflict/replay.sh"
mkdir -p 1-conflict
cp "$TMPDIR/conflict.txt" 1-conflict/
