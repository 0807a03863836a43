format: 1
id: workloads
namespace: shop
needs: [nodes]

variables:
  replicas: { range: [2, 4] }
  colour: { choice: [amber, teal, violet, olive] }
  password: { name: pw }
  port: { choice: [80, 8000, 8088] }
  missing: { choice: [TAX_TABLE, QUEUE_URL, REGION_CODE, MAIL_HOST] }
  orders: { range: [120, 980] }
  hour: { range: [1, 5] }
  size: { choice: [1Gi, 2Gi, 5Gi] }

simulate:
  images:
    "shop:1.0": &shop
      listens: { 8080: [/, /healthz] }
      logs: "shop: listening on :8080"
      memory: 90Mi
      commands: &nothing_else { "*": { not_found: true } }
    "shop:1.1": *shop
    "shop:2.0":
      exits: 1
      logs: "shop: cannot start: the variable {{ missing }} holds no setting that this release knows"
      commands: *nothing_else
    "report:1": { exits: 0, after: 1s, logs: "report: counted {{ orders }} orders", commands: *nothing_else }
    "db:17": { listens: { 5432: [] }, logs: "db: ready for connections", commands: *nothing_else }

steps:
  - id: deploy
    checks:
      - objects: { Deployment/web: { spec: { replicas: "{{ replicas }}" } } }
      - { use: rolled-out, with: { workload: Deployment/web, image: "shop:1.0" } }

  - id: configure
    checks:
      - use: gets-env
        with: { workload: Deployment/web, name: COLOUR, value: "{{ colour }}", from: ConfigMap/settings }
        points: 5
      - use: gets-file
        with: { workload: Deployment/web, path: /etc/shop/password, content: "{{ password }}", from: Secret/db }
        points: 5

  - id: expose
    checks:
      - { use: service, with: { name: web, type: ClusterIP, port: "{{ port }}", target_port: 8080, selects: Deployment/web } }
      - { use: endpoints, with: { service: web } }

  - id: guard
    checks:
      - { use: probe, with: { workload: Deployment/web, kind: readiness, path: /healthz, port: 8080 }, points: 5 }
      - use: resources
        with: { workload: Deployment/web, requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 256Mi } }
        points: 5

  - id: update
    checks:
      - { use: rolled-out, with: { workload: Deployment/web, image: "shop:1.1", from: "shop:1.0" } }

  - id: roll-back
    checks:
      - { use: rolled-back, with: { workload: Deployment/web, from: "shop:2.0", to: "shop:1.1" }, points: 6 }
      - answers:
          cause.txt:
            VARIABLE:
              text: { is: "{{ missing }}" }
              message: That is not the variable which a Pod of shop:2.0 names in its log.
        points: 4

  - id: report
    checks:
      - { use: job, with: { name: report, image: "report:1" }, points: 3 }
      - answers:
          orders.txt:
            ORDERS: { number: { is: "{{ orders }}" }, look: kubectl logs job/report }
        points: 3
      - { use: cronjob, with: { name: nightly, image: "report:1", schedule: "30 {{ hour }} * * 1-5" }, points: 4 }

  - id: store
    setup: db.yaml
    checks:
      - use: claim
        with: { name: db-data, size: "{{ size }}", modes: [ReadWriteOnce], workload: Deployment/db, path: /var/lib/db, read_only: false }
      - objects: { Deployment/db: { ready: 1 } }
