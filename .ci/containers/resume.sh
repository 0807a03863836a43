#!/usr/bin/env bash
# usage: resume.sh COMMAND...
# A lab with a real Pod is solved on kind, and still passes after a stop, and after COMMAND has ended the node under it.
set -euo pipefail
scratch=$(mktemp -d)
export XDG_STATE_HOME=$scratch/state
trap '"$LABRUN" stop --delete; rm -rf "$scratch"' EXIT

start() {
  "$LABRUN" start tests/labs/real-pod --dir "$scratch/work" --no-shell >/dev/null
  "$LABRUN" exec -- kubectl config view -o 'jsonpath={.clusters[0].cluster.server}{"\n"}' | grep '^https://127.0.0.1:'
}

start
"$LABRUN" solve 1 >/dev/null
"$LABRUN" stop
start
"$LABRUN" check

"$@"
if "$LABRUN" check --dir "$scratch/work"; then exit 1; else [ $? = 3 ]; fi
start
"$LABRUN" check
