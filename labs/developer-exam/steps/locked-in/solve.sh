#!/usr/bin/env bash
kubectl -n control-room patch deployment dispatch --patch "spec: { template: { metadata: { labels: { access: $LAB_EGRESS_PASS } } } }"
kubectl -n control-room apply -f - <<END
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: dns }
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
      to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } }
          podSelector: { matchLabels: { k8s-app: kube-dns } }
END
