apiVersion: v1
kind: Pod
metadata:
  name: greeter
spec:
  terminationGracePeriodSeconds: 0
  containers:
    - name: greeter
      image: busybox:local
      imagePullPolicy: Never
      command: [sh, -c, 'echo "hello from `hostname`"; touch /tmp/greeted; exec sleep 86400']
      readinessProbe:
        exec: { command: [test, -e, /tmp/greeted] }
        periodSeconds: 1
        timeoutSeconds: 10
