#!/usr/bin/env bash
# What a learner types, once the files of solution/ are in the workspace.
kubectl apply -f settings.yaml
