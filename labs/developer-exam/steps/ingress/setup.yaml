apiVersion: v1
kind: Namespace
metadata: { name: web }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: {{ ingress_class }} }
spec: { controller: transit.example/ingress }
---
apiVersion: v1
kind: Secret
metadata: { name: portal-cert, namespace: web }
type: kubernetes.io/tls
stringData: { tls.crt: a stand-in, tls.key: a stand-in }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: portal, namespace: web }
spec:
  selector: { matchLabels: { app: portal } }
  template:
    metadata: { labels: { app: portal } }
    spec:
      containers:
        - name: portal
          image: portal:2
---
apiVersion: v1
kind: Service
metadata: { name: sales, namespace: web }
spec:
  selector: { app: portal }
  ports: [{ name: http, port: {{ ingress_port }}, targetPort: 8080 }]
---
apiVersion: v1
kind: Service
metadata: { name: health, namespace: web }
spec:
  selector: { app: portal }
  ports: [{ name: http, port: 8081 }]
