#!/usr/bin/env bash
bash -e "$LAB_DIR/steps/window/hold.sh"
kubectl apply -f web-hpa-v2.yaml
