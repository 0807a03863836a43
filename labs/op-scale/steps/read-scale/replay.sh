#!/usr/bin/env bash
kubectl get --raw /apis/scale.labhub.io/v1/namespaces/op-scale/shards/a/scale
