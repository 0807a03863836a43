#!/usr/bin/env bash
# What the learner does before cases.yaml is checked.
here=$(dirname "$0")

kubectl label node node-1 disk=ssd
kubectl create configmap settings --from-literal=COLOUR=teal
kubectl create secret generic db --from-literal=password=hunter2
kubectl create secret generic unrelated --from-literal=key=private
kubectl create -f "$here/objects.yaml"
kubectl expose deployment web --port=80 --target-port=http --type=NodePort
kubectl create service clusterip lost --tcp=80
kubectl create ingress shop --class=nginx --rule='shop.example/api*=web:80,tls=cert'
kubectl create job report --image=report:ok
kubectl create cronjob tick --image=report:ok --schedule='0,30 3 29 FEB *'
kubectl create deployment broken --image=absent:1
kubectl run client --image=app:1 --labels=role=client
kubectl run pinned --image=app:1 --overrides='{"spec": {"nodeName": "node-1"}}'
kubectl run lucky --image=app:1 --overrides='{"spec": {"nodeSelector": {"kubernetes.io/os": "linux"}}}'

# For faults.yaml.
for name in no-image stuck; do
  kubectl create deployment "$name" --image=absent:1
done
kubectl create deployment crashing --image=needy:1
kubectl create deployment zero --image=app:1 --replicas=0
kubectl create job no-image --image=absent:1
kubectl expose deployment broken --name=astray --port=80
kubectl run forged --image=absent:1

for name in undone reset; do
  kubectl create deployment "$name" --image=app:1
done
for workload in deployment/undone deployment/reset statefulset/db daemonset/agent; do
  kubectl rollout status "$workload" --timeout=120s
  kubectl set image "$workload" app=app:2
done
kubectl annotate deployment undone kubernetes.io/change-cause='second release'
for workload in deployment/undone statefulset/db daemonset/agent; do
  kubectl rollout status "$workload" --timeout=120s
  kubectl rollout undo "$workload"
done
kubectl set image deployment/reset app=app:1
for workload in deployment/undone deployment/reset deployment/web statefulset/db daemonset/agent; do
  kubectl rollout status "$workload" --timeout=120s
done

kubectl expose deployment undone --port=80
kubectl patch pod forged --subresource=status --type=merge --patch='{"status": {"phase": "Running", "containerStatuses":
  [{"name": "forged", "image": "absent:1", "imageID": "", "ready": true, "started": true, "restartCount": 0, "state": {"running": {}}}]}}'

kubectl wait --timeout=120s --for=condition=Complete job/report
kubectl wait --timeout=120s --for=condition=Failed job/failing
kubectl wait --timeout=120s --for=delete job/brief
kubectl wait --timeout=120s --for=jsonpath='{.status.containerStatuses[0].state.waiting.reason}'=ImagePullBackOff pod -l app=broken
