format: 1
id: troubleshooting
namespace: store
needs: [nodes]

# Each step's broken.yaml has the fault that is drawn for it here.
variables:
  catalog_fault: { choice: [tag, name, secret] }
  cart_fault: { choice: [map, key, optional] }
  search_fault: { choice: [secret, item, path] }
  payments_fault: { choice: [variable, command, init] }
  thumbnails_fault: { choice: [limit, request] }
  checkout_fault: { choice: [path, port, slow] }
  audit_fault: { choice: [root, unset] }
  reports_fault: { choice: [label, taint] }
  ledger_fault: { choice: [class, claim] }
  storefront_fault: { choice: [selector, port] }

simulate:
  images:
    "registry.example/catalog:1.4":
      <<: &server { listens: { 8080: [/healthz] }, logs: "listening on :8080", commands: { "*": { not_found: true } } }
      pull_secret: true
    "cart:2": { <<: *server, needs_env: [CACHE_URL] }
    "search:7": { <<: *server, needs_files: [/etc/search/token] }
    "payments:3":
      <<: *server
      needs_env: [CURRENCY]
      commands:
        payments: {}
        payments serve: {}
        serve: {}
        payments migrate: { exits: 0, listens: {}, logs: the tables are up to date }
        migrate: { exits: 0, listens: {}, logs: the tables are up to date }
        payments *: { exits: 2, listens: {}, logs: "payments: no such command; the commands are serve and migrate" }
        "*": { not_found: true }
    "thumbnails:1": { <<: *server, memory: 200Mi }
    "checkout:5":
      <<: *server
      logs: "warming the cache, then answering /healthz on :8080"
      starts_after: "{% if checkout_fault == 'slow' %}6s{% else %}0s{% endif %}"
    "audit:1": *server
    "reports:4": *server
    "ledger:9": *server
    "storefront:8": *server

steps:
  - id: catalog
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: catalog, image: "registry.example/catalog:1.4" } }

  - id: cart
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: cart, image: "cart:2" } }
      - { use: gets-env, with: { workload: Deployment/cart, name: CACHE_URL, value: "redis://cache:6379" } }

  - id: search
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: search, image: "search:7" } }
      - { use: gets-file, with: { workload: Deployment/search, path: /etc/search/token, content: t0ps3cret } }

  - id: payments
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: payments, image: "payments:3" } }
      - { use: gets-env, with: { workload: Deployment/payments, name: CURRENCY, value: EUR } }
      - title: payments still has an init container that runs to its end
        objects:
          Deployment/payments: { spec: { template: { spec: { initContainers: [{ image: "payments:3", restartPolicy: null }] } } } }
        message: Without one, nothing migrates the tables.

  - id: thumbnails
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: thumbnails, image: "thumbnails:1" } }
      - { use: resources, with: { workload: Deployment/thumbnails, requests: { cpu: any }, limits: { memory: any } } }

  - id: checkout
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: checkout, image: "checkout:5" } }
      - { use: probe, with: { workload: Deployment/checkout, kind: liveness, path: /healthz, port: 8080 } }

  - id: audit
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: audit, image: "audit:1" } }
      - { use: security-context, with: { workload: Deployment/audit, run_as_non_root: true } }

  - id: reports
    setup: break.sh
    checks:
      - { use: healthy, with: { app: reports, image: "reports:4" } }
      - objects:
          Node/node-1: { metadata: { labels: { disk: hdd } } }
          Node/node-2:
            metadata: { labels: { disk: ssd } }
            spec: { taints: [{ key: dedicated, value: reports, effect: NoSchedule }] }
        message: The nodes are not yours to change. Put their labels and the taint back.
      - { use: placement, with: { workload: Deployment/reports, only_on: { disk: ssd } } }

  - id: ledger
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: ledger, image: "ledger:9" } }
      - { use: claim, with: { name: ledger-data, size: 1Gi, workload: Deployment/ledger, path: /var/lib/ledger, read_only: false } }

  - id: storefront
    setup: broken.yaml
    checks:
      - { use: healthy, with: { app: storefront, image: "storefront:8" } }
      - { use: service, with: { name: storefront, port: 80, target_port: 8080, selects: Deployment/storefront } }
      - { use: reaches, with: { from: { labels: { role: customer } }, to: Service/storefront, port: 80, listens: 8080 } }
