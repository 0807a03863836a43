#!/usr/bin/env bash
kubectl apply -f "$LAB_DIR/setup.yaml"
