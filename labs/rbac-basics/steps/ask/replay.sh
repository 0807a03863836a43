#!/usr/bin/env bash
# kubectl exits 1 when the answer is no.
kubectl auth can-i list configmaps --as="$LAB_USER" || true
kubectl auth can-i delete configmaps --as="$LAB_USER" || true
kubectl auth can-i list configmaps -n default --as="$LAB_USER" || true
