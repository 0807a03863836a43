#!/usr/bin/env bash
kubectl create namespace "$LAB_NAMESPACE"
kubectl create secret docker-registry registry-login --docker-server=registry.example --docker-username=store --docker-password=store
