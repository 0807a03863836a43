apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ app }}
  namespace: {{ namespace }}
automountServiceAccountToken: false
