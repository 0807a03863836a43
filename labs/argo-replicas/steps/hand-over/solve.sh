#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$LAB_DIR/steps/hand-over/replay.sh"
