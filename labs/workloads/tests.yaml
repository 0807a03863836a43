format: 1
variants:
  guessed-variable:
    write: { cause.txt: "VARIABLE=DB_URL\n" }
    fails: [roll-back]
    says: not the variable
  guessed-orders:
    write: { orders.txt: "ORDERS=42\n" }
    fails: [report]

  other-ways:
    solve:
      deploy: |
        kubectl apply -f - <<END
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec:
          selector: { matchLabels: { app: web } }
          template:
            metadata: { labels: { app: web, tier: front } }
            spec:
              containers: [{ name: main, image: "docker.io/library/shop:1.0", ports: [{ name: http, containerPort: 8080 }] }]
        END
        kubectl scale deployment web --replicas={{ replicas }}
        kubectl rollout status deployment/web
      configure: |
        kubectl create configmap settings --from-literal=COLOUR={{ colour }}
        kubectl create secret generic db --from-literal=secret={{ password }}
        kubectl patch deployment web --patch '
        spec:
          template:
            spec:
              volumes: [{ name: all, projected: { sources: [{ secret: { name: db } }] } }]
              containers:
                - name: main
                  envFrom: [{ configMapRef: { name: settings } }]
                  volumeMounts: [{ name: all, mountPath: /etc/shop/password, subPath: secret }]'
      expose: kubectl expose deployment web --selector=tier=front --port={{ port }} --target-port=http
      guard: |
        kubectl set resources deployment/web --requests=cpu=0.1,memory=134217728 --limits=memory=0.25Gi
        kubectl patch deployment web --type=json --patch '
        - { op: add, path: /spec/template/spec/containers/0/readinessProbe, value: { httpGet: { path: /healthz, port: http } } }'
      roll-back: |
        kubectl set image deployment/web main=shop:2.0
        echo 'variable = {{ missing | lower }}' >cause.txt
        kubectl set image deployment/web main=shop:1.1
      report: |
        kubectl create cronjob nightly --image=report:1 --schedule='30 0{{ hour }} * * MON-FRI'
        kubectl create job report --from=cronjob/nightly
        echo ORDERS={{ orders }} >orders.txt
    fails: []

  near-misses:
    solve:
      configure: |
        kubectl create configmap settings --from-literal=COLOUR={{ colour }}
        kubectl set env deployment/web COLOUR={{ colour }}
      expose: kubectl expose deployment web --port={{ port }}
      guard: kubectl set resources deployment/web --limits=cpu=100m,memory=256Mi
      update: |
        kubectl delete deployment web
        kubectl create deployment web --image=shop:1.1 --replicas={{ replicas }}
      roll-back: echo VARIABLE={{ missing }} >cause.txt
      report: |
        kubectl create job report --image=report:1
        echo ORDERS={{ orders }} >orders.txt
        kubectl create cronjob nightly --image=report:1 --schedule='{{ hour }} 3 * * 1-5'
      store: |
        kubectl apply -f - <<END
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: { name: db-data }
        spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: {{ size }} } } }
        END
    fails: [configure, expose, guard, update, roll-back, report, store]
