#!/usr/bin/env bash
kubectl -n concourse apply -f - <<END
apiVersion: v1
kind: Service
metadata: { name: kiosk }
spec:
  type: NodePort
  selector: { app.kubernetes.io/name: kiosk }
  ports: [{ port: $LAB_EXPOSE_PORT, targetPort: web, nodePort: $LAB_EXPOSE_NODE_PORT }]
---
apiVersion: v1
kind: Service
metadata: { name: kiosk-$LAB_EXPOSE_PEERS }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: kiosk }
  ports: [{ name: gossip, port: 7946, targetPort: gossip }]
END
