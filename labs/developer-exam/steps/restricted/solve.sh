#!/usr/bin/env bash
kubectl -n payments patch deployment wallet --patch "
spec:
  template:
    spec:
      securityContext: { fsGroup: $LAB_HARDEN_FILES }
      containers:
        - name: wallet
          securityContext:
            runAsNonRoot: true
            runAsUser: $LAB_HARDEN_USER
            runAsGroup: $LAB_HARDEN_GROUP
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: { type: RuntimeDefault }
            capabilities: { drop: [ALL], add: [NET_BIND_SERVICE] }"
