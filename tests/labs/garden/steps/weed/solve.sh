#!/usr/bin/env bash
kubectl delete configmap "$LAB_WEED"
