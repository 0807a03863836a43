#!/usr/bin/env bash
kubectl apply -k planner/staging
