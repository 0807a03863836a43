#!/usr/bin/env bash
kubectl -n cards apply -f - <<END
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: cards }
spec:
  podSelector: { matchLabels: { app: cards } }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: $LAB_GUARD_PORT }]
      from:
        - podSelector: { matchLabels: { role: $LAB_GUARD_ROLE } }
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: cards-ops } }
          podSelector: { matchLabels: { job: $LAB_GUARD_JOB } }
END
