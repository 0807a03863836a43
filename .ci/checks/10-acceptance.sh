#!/usr/bin/env bash
# Prepared work gets the right verdicts, live, handed in and from files alone, broken Pods look broken, and a heavy submission costs no other.
set -euo pipefail

try() {
  local said status=0
  said=$(bash -c "$1" 2>&1) || status=$?
  printf '\n-- %s (%d s)\n%s\n' "$1" "$SECONDS" "$said"
  ((status == 0))
}
export -f try
# Each spends much of its time waiting, so two run at once.
xargs -P 2 -I{} bash -c 'try "$@"' try {} <<END
python3 ../shared/acceptance/op-scale.py --labrun \$LABRUN
python3 ../shared/acceptance/verdicts.py --labrun \$LABRUN
../shared/acceptance/ways.sh
../shared/acceptance/hand-in.sh
python3 ../shared/acceptance/lms.py
../shared/acceptance/live.sh
../shared/acceptance/pods.sh
END
python3 ../shared/acceptance/heavy.py
