# Each is a check, its parameters, words of its failure, and a repair after which it passes at once.
# They would wait for an hour, so the test ends only if a failure that has settled is given up.
- [ready, { workload: Deployment/no-image, wait: 3600 }, ImagePull, "kubectl set image deployment/no-image '*=app:1'"]
- [ready, { workload: Deployment/crashing, wait: 3600 }, exited with code 1, kubectl set env deployment/crashing URL=db]
- [ready, { workload: Deployment/no-map, wait: 3600 }, CreateContainerConfigError, kubectl create configmap late]
- [ready, { workload: Deployment/no-node, wait: 3600 }, has no node, kubectl label node node-2 gpu=yes]
- [ready, { workload: Deployment/no-secret, wait: 3600 }, ContainerCreating, kubectl create secret generic late]
- [ready, { workload: Deployment/zero, wait: 3600 }, scaled to 0, kubectl scale deployment zero --replicas=1]
- [ready, { workload: Deployment/absent, wait: 3600 }, There is no, "kubectl create deployment absent --image=app:1"]
- [ready, { workload: Pod/forged, wait: 3600 }, written by hand, "kubectl delete pod forged && kubectl run forged --image=app:1"]
- [rolled-out, { workload: Deployment/stuck, now: true, wait: 3600 }, ImagePull, "kubectl set image deployment/stuck '*=app:1'"]
- [endpoints, { service: astray, wait: 3600 }, ImagePull, kubectl set selector service astray app=web]
- [reaches, { from: Pod/client, to: Service/undone, port: 80, wait: 3600 }, "listens on: 8080", "kubectl delete service undone && kubectl expose deployment undone --port=80 --target-port=8080"]
- [job, { name: no-image, wait: 3600 }, ImagePull, "kubectl delete job no-image && kubectl create job no-image --image=report:ok"]
