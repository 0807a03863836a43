#!/usr/bin/env bash
# op-scale is judged rightly, live and from files alone.
set -euo pipefail
../shared/acceptance/live.sh
python3 ../shared/acceptance/op-scale.py --labrun "$LABRUN"
