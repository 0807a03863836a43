- objects:
    - &t { kind: Namespace, metadata: { name: t, labels: { kubernetes.io/metadata.name: t } } }
    - &ops { kind: Namespace, metadata: { name: ops, labels: { kubernetes.io/metadata.name: ops, team: ops } } }
    - &system { kind: Namespace, metadata: { name: kube-system, labels: { kubernetes.io/metadata.name: kube-system } } }
    - &client { kind: Pod, metadata: { name: client, labels: { role: client } }, spec: { containers: [{}] }, status: { podIP: 10.1.2.3 } }
    - &web
      kind: Pod
      metadata: { name: web, labels: { app: web } }
      spec: &spec { nodeName: a, containers: [{ ports: [{ name: http, containerPort: 8080 }, { containerPort: 9090 }, { containerPort: 53, protocol: UDP }] }] }
      status: { phase: Running, podIP: 10.1.9.9, conditions: [{ type: Ready, status: "True" }] }
    - &service { kind: Service, metadata: { name: web }, spec: { selector: { app: web }, ports: [{ name: main, port: 80, targetPort: http }, { port: 81, targetPort: 81 }, { port: 82, targetPort: htp }] } }
    - { kind: Service, metadata: { name: headless }, spec: { clusterIP: None, selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] } }
    - { kind: Service, metadata: { name: lost }, spec: { selector: { app: wbe }, ports: [{ port: 80 }] } }
    - { kind: Service, metadata: { name: slow }, spec: { selector: { app: slow }, ports: [{ port: 80 }] } }
    - { kind: Service, metadata: { name: eager }, spec: { publishNotReadyAddresses: true, selector: { app: slow }, ports: [{ port: 80 }] } }
    - { kind: Pod, metadata: { name: slow, labels: { app: slow } }, spec: { nodeName: a, containers: [{}] }, status: { phase: Running } }
    - { kind: Deployment, metadata: { name: none }, spec: { template: { metadata: { labels: { app: none } }, spec: *spec } } }
  cases:
    - [reaches, { from: Pod/client, to: Service/web, port: 80 }, passes]
    - [reaches, { from: Deployment/none, to: Service/web, port: main, dns: true }, passes]
    - [reaches, { from: Pod/client, to: Service/web, port: 80, listens: [9090] }, "listens on: 9090"]
    - [reaches, { from: Pod/client, to: Service/web, port: 81 }, ends at the port 81 of Pod/web]
    - [reaches, { from: Pod/client, to: Service/web, port: 81, listens: 81 }, passes]
    - [reaches, { from: Pod/client, to: Service/web, port: 82 }, containerPort named htp]
    - [reaches, { from: Pod/client, to: Service/web, port: 8080 }, has no port 8080/TCP]
    - [reaches, { from: Pod/client, to: Service/web, port: 80, protocol: UDP }, has no port 80/UDP]
    - [reaches, { from: Pod/client, to: Service/headless, port: 8080 }, passes]
    - [reaches, { from: Pod/client, to: Service/headless, port: 80 }, ends at the port 80]
    - [reaches, { from: Pod/client, to: Service/lost, port: 80 }, selects app=wbe]
    - [reaches, { from: Pod/client, to: Service/slow, port: 80 }, has no Pod that is Ready]
    - [reaches, { from: Pod/client, to: Service/slow, port: 80, ready: false }, passes]
    - [reaches, { from: Pod/client, to: Service/eager, port: 80 }, passes]
    - [reaches, { from: Pod/client, to: Pod/slow, port: 80 }, passes]
    - [reaches, { from: Pod/client, to: Deployment/none, port: 8080 }, has no Pod that is running]
    - [reaches, { from: { role: client }, to: Pod/web, port: 8080 }, "lab: write Kind/name"]
    - [blocked, { from: Pod/client, to: Service/web, port: 80 }, nothing stops the connection]
    - [blocked, { from: Pod/client, to: Service/lost, port: 80 }, selects app=wbe]
    - [blocked, { from: Pod/client, to: Service/gone, port: 80 }, There is no gone]

- objects:
    - *t
    - *ops
    - *client
    - *web
    - *service
    - { kind: Pod, metadata: { name: host, labels: { role: client } }, spec: { hostNetwork: true } }
    - { kind: NetworkPolicy, metadata: { name: deny }, spec: { podSelector: {} } }
    - { kind: NetworkPolicy, metadata: { name: other, namespace: ops }, spec: { podSelector: {}, ingress: [{}] } }
    - kind: NetworkPolicy
      metadata: { name: allow }
      spec:
        podSelector: { matchLabels: { app: web } }
        ingress:
          - { from: [{ podSelector: { matchLabels: { role: client } } }], ports: [{ port: http }] }
          - { from: [{ podSelector: { matchLabels: { role: mistaken } } }], ports: [{ port: 80 }] }
          - from: [{ namespaceSelector: { matchLabels: { team: ops } }, podSelector: { matchExpressions: [{ key: role, operator: In, values: [probe, scrape] }] } }]
            ports: [{ port: 9000, endPort: 9090 }]
          - from: [{ namespaceSelector: { matchLabels: { team: ops } } }, { podSelector: { matchExpressions: [{ key: role, operator: DoesNotExist }] } }]
            ports: [{ protocol: UDP }]
          - from: [{ ipBlock: { cidr: 203.0.113.0/24, except: [203.0.113.128/25] } }, { ipBlock: { cidr: "::/0" } }]
  cases:
    - [reaches, { from: Pod/client, to: Service/web, port: 80, dns: true }, passes]
    - [reaches, { from: Pod/client, to: Pod/web, port: 9090 }, "No ingress rule lets Pod/client in to Pod/web on the port 9090/TCP. The policies that isolate it: deny, allow."]
    - [reaches, { from: { labels: { role: mistaken } }, to: Service/web, port: 80 }, and not the Service's]
    - [reaches, { from: Pod/web, to: Pod/web, port: 9090 }, passes]
    - [blocked, { from: Pod/host, to: Service/web, port: 80 }, passes]
    - [blocked, { from: Pod/client, to: Service/web, port: 80 }, NetworkPolicy/allow lets]
    - [blocked, { from: Pod/client, to: Pod/web, port: 7070 }, ends at the port 7070]
    - [blocked, { from: { labels: { role: client } }, from_namespace: ops, to: Service/web, port: 80 }, passes]
    - [reaches, { from: { labels: { role: scrape } }, from_namespace: ops, to: Pod/web, port: 9090 }, passes]
    - [blocked, { from: { labels: { role: scrape } }, from_namespace: ops, to: Pod/web, port: 8080 }, passes]
    - [blocked, { from: { labels: { role: scrape } }, to: Pod/web, port: 9090 }, passes]
    - [blocked, { from: { labels: { role: guest } }, from_namespace: ops, to: Pod/web, port: 9090 }, passes]
    - [reaches, { from: { labels: { role: guest } }, from_namespace: ops, to: Pod/web, port: 53, protocol: UDP }, passes]
    - [reaches, { from: { labels: {} }, to: Pod/web, port: 53, protocol: UDP }, passes]
    - [blocked, { from: Pod/client, to: Pod/web, port: 53, protocol: UDP }, passes]
    - [reaches, { from: { ip: 203.0.113.127 }, to: Pod/web, port: 8080 }, passes]
    - [blocked, { from: { ip: 203.0.113.128 }, to: Pod/web, port: 8080 }, passes]
    - [reaches, { from: { ip: "2001:db8::1" }, to: Pod/web, port: 8080 }, passes]
    - [reaches, { from: Pod/client, to: { labels: {} }, to_namespace: ops, port: 80 }, passes]

- objects:
    - *t
    - *system
    - *client
    - *web
    - *service
    # With no policyTypes, this isolates for ingress too.
    - { kind: NetworkPolicy, metadata: { name: out }, spec: { podSelector: { matchExpressions: [{ key: role, operator: Exists }] }, egress: [{ to: [{ ipBlock: { cidr: 10.1.9.0/24 } }], ports: [{ port: http }] }] } }
    - kind: NetworkPolicy
      metadata: { name: dns }
      spec:
        podSelector: { matchLabels: { dns: "1" } }
        policyTypes: [Egress]
        egress: [{ to: [{ namespaceSelector: {}, podSelector: { matchLabels: { k8s-app: kube-dns } } }], ports: [{ port: 53, protocol: UDP }] }]
    - { kind: NetworkPolicy, metadata: { name: unheeded }, spec: { podSelector: { matchLabels: { app: web } }, policyTypes: [Egress], ingress: [] } }
  cases:
    - [reaches, { from: Pod/client, to: Service/web, port: 80 }, passes]
    - [reaches, { from: Pod/client, to: Service/web, port: 80, dns: true }, cannot look up a name]
    - [reaches, { from: { labels: { role: a, dns: 1 } }, to: Service/web, port: 80, dns: true }, passes]
    - [reaches, { from: Pod/client, to: Pod/web, port: 9090 }, No egress rule]
    - [blocked, { from: Pod/client, to: { ip: 203.0.113.7 }, port: 8080 }, passes]
    - [blocked, { from: { labels: {} }, to: { labels: { role: a } }, port: 80 }, passes]
    - [reaches, { from: { labels: {} }, to: Pod/web, port: 9090 }, passes]
