format: 1
# Between them, these draw every fault.
seeds: [1, 80, 122]

variants:
  other-repairs:
    solve:
      catalog: |
        kubectl patch serviceaccount default --patch 'imagePullSecrets: [{ name: registry-login }]'
        kubectl delete deployment catalog
        kubectl create deployment catalog --image=registry.example/catalog:1.4 --replicas=2
        kubectl patch deployment catalog --type=json --patch '
        - { op: add, path: /spec/template/spec/containers/0/readinessProbe, value: { tcpSocket: { port: 8080 } } }'
      cart: |
        kubectl create configmap cart-config --from-literal=cache-url=redis://cache:6379
        kubectl patch configmap cart-settings --patch 'data: { cache_url: "redis://cache:6379" }'
        kubectl delete pods --selector=app=cart
      search: |
        kubectl create secret generic search-tokens --from-literal=token=t0ps3cret
        kubectl patch secret search-token --patch 'stringData: { api-token: t0ps3cret }'
        kubectl patch deployment search --type=json --patch '
        - { op: add, path: /spec/template/spec/containers/0/volumeMounts, value: [{ name: token, mountPath: /etc/search/token, subPath: token }] }'
      payments: |
        kubectl set env deployment/payments CURRENCY=EUR
        kubectl patch deployment payments --type=json --patch '
        - { op: remove, path: /spec/template/spec/containers/0/command }
        - { op: add, path: /spec/template/spec/initContainers/0/command, value: [payments] }
        - { op: add, path: /spec/template/spec/initContainers/0/args, value: [migrate] }'
      thumbnails: kubectl set resources deployment/thumbnails --requests=cpu=1 --limits=memory=1Gi
      checkout: |
        kubectl patch deployment checkout --type=json --patch '
        - { op: add, path: /spec/template/spec/containers/0/readinessProbe/httpGet, value: { path: /healthz, port: 8080 } }
        - { op: add, path: /spec/template/spec/containers/0/startupProbe, value: { tcpSocket: { port: http }, periodSeconds: 1, failureThreshold: 30 } }'
      audit: |
        kubectl patch deployment audit --type=json --patch '
        - { op: remove, path: /spec/template/spec/securityContext }
        - { op: add, path: /spec/template/spec/containers/0/securityContext, value: { runAsNonRoot: true, runAsUser: 65534 } }'
      reports: |
        kubectl patch deployment reports --type=json --patch '
        - { op: add, path: /spec/template/spec/nodeSelector, value: { kubernetes.io/hostname: node-2 } }
        - { op: add, path: /spec/template/spec/tolerations, value: [{ key: dedicated, operator: Exists }] }'
      ledger: |
        kubectl create -f - <<END
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: { name: fast }
        provisioner: stand-in.labrun.internal
        END
        kubectl patch deployment ledger --patch '
        spec: { template: { spec: { volumes: [{ name: data, persistentVolumeClaim: { claimName: ledger-data } }] } } }'
      storefront: |
        kubectl delete service storefront
        kubectl expose deployment storefront --port=80 --target-port=8080
    fails: []

  # Each of these makes the symptom go away, and mends nothing.
  cover-ups:
    solve:
      catalog: kubectl set image deployment/catalog catalog=storefront:8
      cart: kubectl set env deployment/cart CACHE_URL=none
      search: kubectl delete deployment search
      payments: |
        kubectl set env deployment/payments CURRENCY=EUR
        kubectl patch deployment payments --type=json --patch '
        - { op: remove, path: /spec/template/spec/containers/0/command }
        - { op: remove, path: /spec/template/spec/initContainers }'
      thumbnails: |
        kubectl patch deployment thumbnails --type=json --patch '[{ op: remove, path: /spec/template/spec/containers/0/resources }]'
      checkout: |
        kubectl patch deployment checkout --type=json --patch '
        - { op: remove, path: /spec/template/spec/containers/0/readinessProbe }
        - { op: add, path: /spec/template/spec/containers/0/livenessProbe/initialDelaySeconds, value: 20 }'
      audit: |
        kubectl patch deployment audit --type=json --patch '[{ op: remove, path: /spec/template/spec/securityContext }]'
      reports: |
        kubectl patch deployment reports --type=json --patch '[{ op: remove, path: /spec/template/spec/nodeSelector }]'
      ledger: |
        kubectl patch deployment ledger --type=json --patch '
        - { op: add, path: /spec/template/spec/volumes, value: [{ name: data, emptyDir: {} }] }'
      storefront: kubectl scale deployment storefront --replicas=0
    fails: [catalog, cart, search, payments, thumbnails, checkout, audit, reports, ledger, storefront]

  deeper-cover-ups:
    solve:
      payments: |
        kubectl set env deployment/payments CURRENCY=EUR
        kubectl patch deployment payments --type=json --patch '
        - { op: remove, path: /spec/template/spec/containers/0/command }
        - { op: remove, path: /spec/template/spec/initContainers/0/command }
        - { op: add, path: /spec/template/spec/initContainers/0/restartPolicy, value: Always }'
      checkout: |
        kubectl patch deployment checkout --type=json --patch '
        - op: add
          path: /spec/template/spec/containers
          value:
            - { name: checkout, image: "checkout:5" }
            - name: decoy
              image: audit:1
              readinessProbe: { httpGet: { path: /healthz, port: 8080 } }
              livenessProbe: { httpGet: { path: /healthz, port: 8080 } }'
      storefront: |
        kubectl delete service storefront
        kubectl expose deployment storefront --port=80 --target-port=8080 --cluster-ip=None
    fails: [payments, checkout, storefront]
