apiVersion: apps/v1
kind: Deployment
metadata: { name: audit }
spec:
  selector: { matchLabels: { app: audit } }
  template:
    metadata: { labels: { app: audit } }
    spec:
      securityContext: { runAsNonRoot: true{% if audit_fault == 'root' %}, runAsUser: 1000{% endif %} }
      containers:
        - name: audit
          image: audit:1
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          securityContext: { allowPrivilegeEscalation: false{% if audit_fault == 'root' %}, runAsUser: 0{% endif %} }
