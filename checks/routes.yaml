format: 1
about: An Ingress sends a request to a Service. It is computed from the objects, and no request is sent.
params:
  ingress: { about: The Ingress's name. }
  host: { about: "The request's host. By default one that no rule names.", default: null }
  path: { about: The request's path., default: / }
  to: { about: "Such as Service/web. With null, nothing in the Ingress may take the request." }
  port: { about: "The Service's port, by number or name.", default: null }
  strict: { about: "Whether a rule must have this very host and path, so that a wider rule or the default backend does not count.", default: false }
  path_type: { about: "The pathType of the rule that takes the request.", default: null }
  class: { about: Its IngressClass., default: null }
  tls: { about: "The Secret that it names for TLS with this host, or true for any.", default: null }
  namespace: { about: "By default the lab's.", default: null }
evidence:
  object: { object: { kind: "Ingress/{{ ingress }}", namespace: "{{ namespace }}" } }
  services: { object: { kind: Service, namespace: "{{ namespace }}" } }
checks:
  - id: route
    title: "Ingress/{{ ingress }} sends {% if host %}{{ host }}{% endif %}{{ path }} {% if to %}to {{ to }}{% else %}nowhere{% endif %}"
    why: >-
      whyNot('routes', {'ingress': object, 'services': services, 'host': host, 'path': path, 'to': to, 'port': port,
        'strict': strict, 'path_type': path_type, 'class': class, 'tls': tls})
    look: kubectl{% if namespace %} -n {{ namespace }}{% endif %} describe ingress {{ ingress }}
