apiVersion: v1
kind: ConfigMap
metadata: { name: stock }
data: { pears: "7" }
