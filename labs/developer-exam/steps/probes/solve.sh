#!/usr/bin/env bash
kubectl -n vehicles patch deployment tracker --patch "
spec:
  template:
    spec:
      containers:
        - name: tracker
          startupProbe: { tcpSocket: { port: http }, periodSeconds: 5, failureThreshold: $LAB_PROBES_TRIES }
          readinessProbe: { httpGet: { path: $LAB_PROBES_READY, port: http }, periodSeconds: $LAB_PROBES_PERIOD }
          livenessProbe: { httpGet: { path: $LAB_PROBES_LIVE, port: http }, timeoutSeconds: 2, failureThreshold: $LAB_PROBES_FAILURES }"
