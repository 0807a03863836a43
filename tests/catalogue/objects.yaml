apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      securityContext: { runAsUser: 1000 }
      tolerations: [{ key: dedicated, value: web }]
      topologySpreadConstraints:
        - { topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: { matchLabels: { app: web } } }
      volumes: [{ name: db, secret: { secretName: db } }]
      containers:
        - name: app
          image: app:1
          ports: [{ name: http, containerPort: 8080 }]
          envFrom: [{ configMapRef: { name: settings } }]
          volumeMounts: [{ name: db, mountPath: /etc/db }]
          readinessProbe: { httpGet: { path: /healthz, port: http } }
          resources: { limits: { cpu: 0.5 } }
          securityContext: { capabilities: { drop: [ALL] } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec: { containers: [{ name: app, image: "app:1", volumeMounts: [{ name: data, mountPath: /data }] }] }
  volumeClaimTemplates: [{ metadata: { name: data }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1024Mi } } } }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec: { nodeSelector: { disk: ssd }, containers: [{ name: app, image: "app:1" }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: failing }
spec: { backoffLimit: 0, template: { spec: { restartPolicy: Never, containers: [{ name: app, image: "report:bad" }] } } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: brief }
spec: { ttlSecondsAfterFinished: 0, template: { spec: { restartPolicy: Never, containers: [{ name: app, image: "report:ok" }] } } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: waiting }
spec: { storageClassName: absent, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: web }
spec:
  podSelector: { matchLabels: { app: web } }
  ingress:
    - from: [{ podSelector: { matchLabels: { role: client } } }, { namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } } }]
      ports: [{ port: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: no-map }
spec:
  selector: { matchLabels: { app: no-map } }
  template:
    metadata: { labels: { app: no-map } }
    spec: { containers: [{ name: app, image: "app:1", envFrom: [{ configMapRef: { name: late } }] }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: no-node }
spec:
  selector: { matchLabels: { app: no-node } }
  template:
    metadata: { labels: { app: no-node } }
    spec: { nodeSelector: { gpu: "yes" }, containers: [{ name: app, image: "app:1" }] }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: no-secret }
spec:
  selector: { matchLabels: { app: no-secret } }
  template:
    metadata: { labels: { app: no-secret } }
    spec: { volumes: [{ name: v, secret: { secretName: late } }], containers: [{ name: app, image: "app:1", volumeMounts: [{ name: v, mountPath: /v }] }] }
