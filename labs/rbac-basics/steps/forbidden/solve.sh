#!/usr/bin/env bash
kubectl get secret "$LAB_SECRET" --as="$LAB_USER" 2>forbidden.txt || true
