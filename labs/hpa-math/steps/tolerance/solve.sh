#!/usr/bin/env bash
printf 'FIRST=%d\nSECOND=%d\n' "$LAB_EDGE_REPLICAS" $(((LAB_OUTSIDE + LAB_TARGET - 1) / LAB_TARGET)) >tolerance.txt
bash -e "$LAB_DIR/steps/tolerance/replay.sh"
