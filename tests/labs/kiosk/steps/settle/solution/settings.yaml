apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data:
  colour: {{ colour }}
  size: small
