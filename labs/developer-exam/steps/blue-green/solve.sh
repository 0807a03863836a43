#!/usr/bin/env bash
kubectl -n reservations patch deployment booking-green --patch "spec: { paused: false, replicas: $LAB_SWITCH_REPLICAS }"
kubectl -n reservations rollout status deployment/booking-green
kubectl -n reservations patch service booking --patch "
spec: { selector: { slot: $LAB_SWITCH_SLOT }, ports: [{ port: 80, targetPort: web }] }"
kubectl -n reservations scale deployment booking-blue --replicas=0
