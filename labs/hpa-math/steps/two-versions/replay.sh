#!/usr/bin/env bash
kubectl get hpa.v2.autoscaling web
