- objects:
    - { kind: Deployment, metadata: { name: web }, spec: { template: { metadata: { labels: { app: web, tier: front } }, spec: &spec { nodeName: a, containers: [{ ports: [{ name: http, containerPort: 8080 }] }] } } } }
    - kind: Pod
      metadata: { name: web-h-x, labels: { app: web, tier: front, pod-template-hash: h }, ownerReferences: [{ kind: ReplicaSet, name: web-h, controller: true }] }
      spec: *spec
      status: { conditions: [{ type: Ready, status: "True" }] }
    - { kind: Pod, metadata: { name: stray, labels: { tier: front } }, spec: *spec }
    - { kind: Pod, metadata: { name: ended, labels: { app: web } }, status: { phase: Succeeded } }
    - kind: Service
      metadata: { name: web }
      spec:
        type: NodePort
        selector: { app: web }
        ports: [{ name: main, port: 80, targetPort: http, nodePort: 30080 }, { name: by-number, port: 81, targetPort: 8080 }, { port: 53, protocol: UDP }, { port: 82, targetPort: htp }]
    - { kind: Service, metadata: { name: wide }, spec: { clusterIP: None, selector: { tier: front } } }
    - { kind: Service, metadata: { name: hashed }, spec: { selector: { app: web, pod-template-hash: h } } }
    - { kind: Service, metadata: { name: bare }, spec: { ports: [{ port: 80 }] } }
    - kind: EndpointSlice
      metadata: { name: four, labels: &managed { endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io } }
      ports: [{ port: 8080 }]
      endpoints: [{ targetRef: { name: web-h-x }, conditions: { ready: true } }, { targetRef: { name: b }, conditions: { ready: false } }]
    - { kind: EndpointSlice, metadata: { name: six, labels: *managed }, ports: [{ port: 8080 }], endpoints: [{ targetRef: { name: web-h-x } }] }
    - { kind: EndpointSlice, metadata: { name: portless, labels: *managed }, ports: null, endpoints: [{ targetRef: { name: c } }] }
    - { kind: EndpointSlice, metadata: { name: by-hand }, ports: [{ port: 8080 }], endpoints: [{ addresses: [192.0.2.1] }] }
  cases:
    - [service, { name: web, type: NodePort, port: 80, target_port: 8080, node_port: 30080, port_name: main, selects: Deployment/web }, passes]
    - [service, { name: web, port: 81, target_port: http }, passes]
    - [service, { name: web, target_port: 8080 }, passes]
    - [service, { name: web, port: 53, protocol: UDP, target_port: 53 }, passes]
    - [service, { name: web, type: ClusterIP }, "is NodePort, and the task asks for ClusterIP"]
    - [service, { name: web, type: Headless }, is not headless]
    - [service, { name: web, type: Nodport }, "lab: must be one of"]
    - [service, { name: web, port: 53 }, has no port 53/TCP]
    - [service, { name: web, port: 80, target_port: 80 }, "is http, and the task asks for 80"]
    - [service, { name: web, port: 82 }, no containerPort of that name]
    - [service, { name: web, port: 81, node_port: 30080 }, nodePort]
    - [service, { name: web, port: 81, port_name: main }, is by-number]
    - [service, { name: wide, type: Headless, selects: Deployment/web, only: false }, passes]
    - [service, { name: wide, type: ClusterIP }, is headless]
    - [service, { name: wide, selects: Deployment/web }, "besides those of Deployment/web: stray"]
    - [service, { name: hashed, selects: Deployment/web }, "are app=web, tier=front"]
    - [service, { name: bare, selects: Deployment/web }, has no selector]
    - [endpoints, { service: web }, passes]
    - [endpoints, { service: web, ready: 1 }, passes]
    - [endpoints, { service: web, ready: 2 }, "has 1 ready endpoint, and the task asks for 2"]
    - [endpoints, { service: web, ready: 0 }, has 1 ready endpoint]
    - [endpoints, { service: bare, ready: 2, manual: true }, passes]
    - [endpoints, { service: bare }, has no selector]

- objects:
    - { kind: Service, metadata: { name: api }, spec: { ports: [{ name: http, port: 80, targetPort: 8080 }, { name: admin, port: 90 }] } }
    - { kind: Service, metadata: { name: web }, spec: { ports: [{ port: 80 }] } }
    - kind: Ingress
      metadata: { name: shop, annotations: { kubernetes.io/ingress.class: nginx } }
      spec:
        tls: [{ hosts: ["*.example"], secretName: cert }]
        rules:
          - host: "*.example"
            http: { paths: [{ path: /wild, pathType: ImplementationSpecific, backend: &api { service: { name: api, port: { name: http } } } }] }
          - host: shop.example
            http:
              paths:
                - { path: /, pathType: Prefix, backend: &web { service: { name: web, port: { number: 80 } } } }
                - { path: /api/, pathType: Prefix, backend: *api }
                - { path: /docs, pathType: Prefix, backend: *web }
                - { path: /docs, pathType: Exact, backend: *api }
                - { path: /pod, pathType: Exact, backend: { service: { name: api, port: { number: 8080 } } } }
                - { path: /gone, pathType: Exact, backend: { service: { name: gone, port: { number: 80 } } } }
          - host: no-paths.test
          - http: { paths: [{ path: /any, pathType: Prefix, backend: *web }] }
    - { kind: Ingress, metadata: { name: fallback }, spec: { ingressClassName: other, defaultBackend: *web } }
  cases:
    - [routes, { ingress: shop, host: shop.example, path: /api, to: Service/api, port: 80, strict: true, path_type: Prefix, class: nginx, tls: cert }, passes]
    - [routes, { ingress: shop, host: shop.example, path: /api/v1, to: Service/api, port: http }, passes]
    - [routes, { ingress: shop, host: shop.example, path: /api/v1, to: Service/api, strict: true }, just that host and path]
    - [routes, { ingress: shop, host: shop.example, path: /apiary, to: Service/api }, "to Service/web, by its rule shop.example/ (Prefix)"]
    - [routes, { ingress: shop, host: shop.example, path: /api, to: Service/api, port: admin }, and the task asks for admin]
    - [routes, { ingress: shop, host: shop.example, path: /api, to: Service/api, path_type: Exact }, is Prefix]
    - [routes, { ingress: shop, host: shop.example, path: /api, to: Service/api, tls: other }, is cert]
    - [routes, { ingress: shop, host: shop.example, path: /docs, to: Service/api }, passes]
    - [routes, { ingress: shop, host: shop.example, path: /docs/, to: Service/web }, passes]
    - [routes, { ingress: shop, host: shop.example, path: /wild, to: Service/web }, passes]
    - [routes, { ingress: shop, host: shop.example, path: /pod, to: Service/api }, and not the Pod's]
    - [routes, { ingress: shop, host: shop.example, path: /gone, to: Service/gone }, does not exist]
    - [routes, { ingress: shop, host: a.example, path: /wild/x, to: Service/api, tls: true }, passes]
    - [routes, { ingress: shop, host: a.b.example, path: /wild, to: Service/api }, No rule of Ingress/shop matches a.b.example/wild]
    - [routes, { ingress: shop, host: example, path: /wild, to: null }, passes]
    - [routes, { ingress: shop, path: /any, to: Service/web, strict: true }, passes]
    - [routes, { ingress: shop, host: a.test, path: /any, to: Service/web, tls: true }, No entry under spec.tls]
    - [routes, { ingress: fallback, host: a.test, to: Service/web }, passes]
    - [routes, { ingress: fallback, to: Service/web, class: nginx }, is other]
    - [routes, { ingress: fallback, to: null }, by its default backend]
