#!/usr/bin/env bash
kubectl patch configmap bed --patch 'data: { soil: wet }'
