#!/usr/bin/env bash
# Runs once on each new cluster, before the learner begins.
kubectl create namespace "$LAB_NAMESPACE"
