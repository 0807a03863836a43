#!/usr/bin/env bash
kubectl create configmap size --from-literal "word=$LAB_WORD"
