#!/usr/bin/env bash
kubectl create serviceaccount cook
kubectl create token cook >/dev/null
