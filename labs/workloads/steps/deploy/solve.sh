#!/usr/bin/env bash
kubectl create deployment web --image=shop:1.0 --replicas="$LAB_REPLICAS"
kubectl rollout status deployment/web
