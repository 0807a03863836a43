#!/usr/bin/env bash
# Gradescope runs this once, while it builds the image. The programs are fetched now so that grading needs no network.
set -euo pipefail

cd "${AUTOGRADER:-/autograder}/source"
# shellcheck source-path=SCRIPTDIR
source ./settings.sh
chmod +x labrun
./labrun setup "$lab"
