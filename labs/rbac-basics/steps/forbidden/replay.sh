#!/usr/bin/env bash
# This read is meant to fail.
kubectl get secret "$LAB_SECRET" --as="$LAB_USER" || true
