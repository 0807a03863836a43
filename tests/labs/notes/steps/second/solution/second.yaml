apiVersion: v1
kind: ConfigMap
metadata: { name: second }
data: { by: lab }
