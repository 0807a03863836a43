#!/usr/bin/env bash
kubectl create configmap colour --from-literal "word=$LAB_WORD"
