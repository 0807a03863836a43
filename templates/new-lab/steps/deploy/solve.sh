#!/usr/bin/env bash
kubectl create deployment web --image=nginx:1.27 --replicas="$LAB_REPLICAS"
