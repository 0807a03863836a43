#!/usr/bin/env bash
kubectl label --overwrite node node-1 disk=hdd
kubectl label --overwrite node node-2 disk=ssd
kubectl taint --overwrite node node-2 dedicated=reports:NoSchedule
kubectl apply -f "$LAB_DIR/steps/reports/broken.yaml"
