#!/usr/bin/env bash
kubectl -n demand set resources deployment/forecast \
  --requests="cpu=${LAB_QUOTA_CPU}m,memory=${LAB_QUOTA_MEMORY}Mi" \
  --limits="cpu=$((LAB_QUOTA_CPU + 300))m,memory=$((LAB_QUOTA_MEMORY + 128))Mi"
