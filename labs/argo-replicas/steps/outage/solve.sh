#!/usr/bin/env bash
# shellcheck source=/dev/null
source "$LAB_DIR/steps/outage/replay.sh"
