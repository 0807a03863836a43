#!/usr/bin/env bash
kubectl scale deployment render --replicas="$LAB_RENDERS"
