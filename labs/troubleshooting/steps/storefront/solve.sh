#!/usr/bin/env bash
kubectl set selector service storefront app=storefront
kubectl patch service storefront --type=json --patch '[{ op: add, path: /spec/ports/0/targetPort, value: http }]'
