#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$LAB_DIR/steps/conflict/replay.sh"
mkdir -p 1-conflict
# The first line is the server's answer. The rest is kubectl's advice, which may be saved too.
head -n 1 "$TMPDIR/conflict.txt" >1-conflict/conflict.txt
