#!/usr/bin/env bash
kubectl scale shards.scale.labhub.io a --replicas=5
