apiVersion: v1
kind: ConfigMap
metadata:
  name: words
data:
  greeting: hello
