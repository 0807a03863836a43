apiVersion: v1
kind: Namespace
metadata: { name: ticket-office }
---
# A Pod is refused until its ServiceAccount exists, and a new namespace's own comes a moment late.
apiVersion: v1
kind: ServiceAccount
metadata: { name: till, namespace: ticket-office }
---
apiVersion: v1
kind: Pod
metadata: { name: till-east, namespace: ticket-office, labels: { app: till } }
spec:
  serviceAccountName: till
  containers:
    - { name: heartbeat, image: "heartbeat:1" }
    - { name: till, image: "till:8", args: [--lane=1] }
---
apiVersion: v1
kind: Pod
metadata: { name: till-north, namespace: ticket-office, labels: { app: till } }
spec:
  serviceAccountName: till
  containers:
    - { name: heartbeat, image: "heartbeat:1" }
    - { name: till, image: "till:8", args: [--lane=2] }
---
apiVersion: v1
kind: Pod
metadata: { name: till-west, namespace: ticket-office, labels: { app: till } }
spec:
  serviceAccountName: till
  containers:
    - { name: heartbeat, image: "heartbeat:1" }
    - { name: till, image: "till:8", args: [--lane=3] }
