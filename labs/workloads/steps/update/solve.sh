#!/usr/bin/env bash
kubectl set image deployment/web '*=shop:1.1'
kubectl rollout status deployment/web
