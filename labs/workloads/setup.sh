#!/usr/bin/env bash
kubectl create namespace "$LAB_NAMESPACE"
