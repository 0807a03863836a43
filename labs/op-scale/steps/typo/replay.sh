#!/usr/bin/env bash
kubectl scale relays.scale.labhub.io r --replicas=4
# This read is meant to fail.
kubectl get --raw /apis/scale.labhub.io/v1/namespaces/op-scale/relays/r/scale || true
