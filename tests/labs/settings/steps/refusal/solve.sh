#!/usr/bin/env bash
kubectl patch configmap settings -p '{"data": {"colour": "red"}}' 2>refusal.txt || true
