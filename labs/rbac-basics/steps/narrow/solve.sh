#!/usr/bin/env bash
kubectl apply -f backup-role.yaml
