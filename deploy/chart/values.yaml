# docs/operator/kubernetes.md explains these. `image`, `url` and `class` must be given.

# What you built from deploy/Containerfile, as in registry.example.edu/labrun:1.
image: ""
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The address that learners open, as in https://labs.example.edu.
url: ""
# The text of the class file: --set-file class=class.yaml
class: ""
# The text of its roster, which the class file must call roster.csv: --set-file roster=roster.csv
roster: ""

seats:
  # Seat learners even if the cluster does not enforce NetworkPolicy. They can then reach all that a Pod can.
  acceptOpenNetwork: false
  # How many may be awake at once. With 0, only a ResourceQuota limits them.
  maxAwake: 0
  sleepAfter: 20m
  # How long a Pod that is being deleted waits for the server to fetch its work.
  terminationGracePeriodSeconds: 300
  private:
    resources:
      # Unless you set one, the memory request is 400Mi, or 800Mi for a lab with add-ons.
      requests: { cpu: 100m }
      limits: { cpu: "2", memory: 2560Mi }
  learner:
    resources:
      requests: { cpu: 20m, memory: 64Mi }
      limits: { cpu: "1", memory: 768Mi }
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

server:
  # In a cluster with only IPv6, "[::]".
  listenAddress: 0.0.0.0
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { cpu: "4", memory: 2Gi }
  # A Secret of type kubernetes.io/tls, for the server itself to speak HTTPS.
  tlsSecret: ""
  # Such as HTTPS_PROXY for the way to an LMS, or LABRUN_LOG.
  env: []
  # For labs or a roster that are not in the image.
  volumes: []
  volumeMounts: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

storage:
  size: 10Gi
  # Empty for the cluster's default.
  className: ""
  # A claim of your own, in place of the chart's.
  existingClaim: ""

service:
  type: ClusterIP
  port: 80
  # With 0, Kubernetes chooses.
  nodePort: 0
  annotations: {}

ingress:
  enabled: false
  className: ""
  annotations: {}
  # A Secret of type kubernetes.io/tls for the host in `url`.
  tlsSecret: ""
