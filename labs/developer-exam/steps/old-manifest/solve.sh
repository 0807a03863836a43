#!/usr/bin/env bash
cp "$LAB_DIR/steps/old-manifest/updated.yaml" notices.yaml
kubectl apply -f notices.yaml
