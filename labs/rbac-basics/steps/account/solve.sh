#!/usr/bin/env bash
kubectl apply -f account.yaml
