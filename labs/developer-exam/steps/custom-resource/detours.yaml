apiVersion: transit.example/v1
kind: Detour
metadata: { name: bridge, namespace: roadworks }
spec:
  phase: InForce
  route: { line: {% if custom_ended.name == 'bridge' %}{{ custom_line }}{% else %}{{ custom_line - 7 }}{% endif %} }
---
apiVersion: transit.example/v1
kind: Detour
metadata: { name: market, namespace: roadworks }
spec:
  phase: InForce
  route: { line: {% if custom_ended.name == 'market' %}{{ custom_line }}{% else %}{{ custom_line - 18 }}{% endif %} }
---
apiVersion: transit.example/v1
kind: Detour
metadata: { name: parade, namespace: roadworks }
spec:
  phase: InForce
  route: { line: {% if custom_ended.name == 'parade' %}{{ custom_line }}{% else %}{{ custom_line - 29 }}{% endif %} }
