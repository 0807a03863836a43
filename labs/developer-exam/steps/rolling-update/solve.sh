#!/usr/bin/env bash
kubectl -n platforms patch deployment arrivals --patch "
spec:
  progressDeadlineSeconds: $LAB_UPDATE_DEADLINE
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: $LAB_UPDATE_SURGE, maxUnavailable: 0 } }"
kubectl -n platforms set image deployment/arrivals "board=arrivals:2.$LAB_UPDATE_TAG"
kubectl -n platforms annotate --overwrite deployment arrivals "kubernetes.io/change-cause=change $LAB_UPDATE_TICKET"
