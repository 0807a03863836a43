#!/usr/bin/env bash
# Prepared work gets the right verdicts, live, handed in and from files alone, and a heavy submission costs no other.
set -euo pipefail
../shared/acceptance/live.sh
../shared/acceptance/ways.sh
../shared/acceptance/hand-in.sh
python3 ../shared/acceptance/lms.py
python3 ../shared/acceptance/op-scale.py --labrun "$LABRUN"
python3 ../shared/acceptance/verdicts.py --labrun "$LABRUN"
python3 ../shared/acceptance/heavy.py
