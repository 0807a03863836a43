format: 1
about: The far end works, and NetworkPolicies keep one Pod from it. It is computed from the objects, and no packet is sent.
params:
  from: { about: "A workload such as Pod/client, a made-up Pod as { labels: { role: web } }, or an outside address as { ip: 203.0.113.7 }." }
  to: { about: "A Service such as Service/web, or anything that `from` may be." }
  port: { about: "The port that is called, by number or name." }
  protocol: { about: "TCP, UDP or SCTP.", default: TCP }
  listens: { about: "The port or ports that the program really listens on. By default those in the lab's table of images, or else its containerPorts, or else any.", default: null }
  from_namespace: { about: "By default the lab's.", default: null }
  to_namespace: { about: "By default the lab's.", default: null }
  ready: { about: "Whether the Pods at the far end must be up. Turn it off in a lab without nodes.", default: true }
  wait: { about: Seconds to wait for those Pods., default: 10 }
checks:
  - use: reaches
    with:
      from: "{{ from }}"
      to: "{{ to }}"
      port: "{{ port }}"
      protocol: "{{ protocol }}"
      listens: "{{ listens }}"
      from_namespace: "{{ from_namespace }}"
      to_namespace: "{{ to_namespace }}"
      ready: "{{ ready }}"
      wait: "{{ wait }}"
      allowed: false
