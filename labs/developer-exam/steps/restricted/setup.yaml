apiVersion: v1
kind: Namespace
metadata: { name: payments, labels: { pod-security.kubernetes.io/enforce: restricted } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: wallet, namespace: payments }
spec:
  selector: { matchLabels: { app: wallet } }
  template:
    metadata: { labels: { app: wallet } }
    spec:
      containers:
        - name: wallet
          image: wallet:9
          securityContext:
            runAsUser: 0
            capabilities: { add: [NET_BIND_SERVICE, SYS_TIME] }
