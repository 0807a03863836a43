#!/usr/bin/env bash
kubectl create configmap shelf --from-literal="fruit=$LAB_FRUIT"
kubectl label configmap shelf room=pantry
