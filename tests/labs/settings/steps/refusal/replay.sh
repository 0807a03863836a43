#!/usr/bin/env bash
# `labrun grade` has only the learner's files, so it repeats here the commands that leave no manifest.
kubectl patch configmap settings -p '{"data": {"colour": "red"}}' || true
