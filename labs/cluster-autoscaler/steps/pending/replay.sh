#!/usr/bin/env bash
kubectl scale deployment web --replicas="$LAB_MORNING"
