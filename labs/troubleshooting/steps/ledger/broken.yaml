apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: ledger-data }
spec:
  storageClassName: {% if ledger_fault == 'class' %}fast{% else %}standard{% endif %}
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ledger }
spec:
  selector: { matchLabels: { app: ledger } }
  strategy: { type: Recreate }
  template:
    metadata: { labels: { app: ledger } }
    spec:
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: {% if ledger_fault == 'claim' %}ledger{% else %}ledger-data{% endif %} } }
      containers:
        - name: ledger
          image: ledger:9
          readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
          volumeMounts: [{ name: data, mountPath: /var/lib/ledger }]
