#!/usr/bin/env bash
kubectl create namespace greeting
kubectl apply -f config.yaml
