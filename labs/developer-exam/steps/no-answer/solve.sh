#!/usr/bin/env bash
kubectl -n disruption patch service alerts --patch "
spec: { selector: { app: alerts, tier: public }, ports: [{ port: 80, targetPort: $LAB_MEND_PORT }] }"
kubectl -n disruption patch deployment alerts --patch "
spec: { template: { spec: { containers: [{ name: alerts, readinessProbe: { httpGet: { path: $LAB_MEND_PATH } } }] } } }"
