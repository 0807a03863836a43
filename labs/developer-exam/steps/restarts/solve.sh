#!/usr/bin/env bash
kubectl -n season-tickets set resources deployment/passes -c "$LAB_CRASH_CONTAINER" --limits="memory=$((LAB_CRASH_LIMIT * 2))Mi"
