#!/usr/bin/env bash
kubectl rollout restart deployment shop
