apiVersion: v1
kind: ConfigMap
metadata: { name: list }
data: { buy: milk }
