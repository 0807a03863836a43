#!/usr/bin/env bash
kubectl get horizontalpodautoscalers.v2.autoscaling web
