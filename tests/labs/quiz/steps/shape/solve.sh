#!/usr/bin/env bash
kubectl create configmap shape --from-literal "word=$LAB_WORD"
