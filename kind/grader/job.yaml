# Grades a class as an Indexed Job, one shard in each Pod. See docs/operator/large-classes.md.
# The claim `class` holds submissions/NAME/ for each learner, and reports/, which user 65532 must be able to write.
apiVersion: batch/v1
kind: Job
metadata:
  name: grade
spec:
  completionMode: Indexed
  completions: 2 # keep SHARDS below the same
  parallelism: 2
  # A replacement starts only when the Pod before it has ended, so two never write the same report.
  podReplacementPolicy: Failed
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # A drained or preempted Pod does not use up a try.
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      # Bad usage or a broken lab would only fail again.
      - action: FailIndex
        onExitCodes: { containerName: grader, operator: In, values: [2] }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux, kubernetes.io/arch: amd64 }
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: grader
          image: labrun-grader:local
          env:
            - { name: LAB, value: op-scale }
            - { name: SHARDS, value: "2" }
            - { name: JOBS, value: "3" } # submissions at once in each Pod
          command: [bash, -c]
          args:
            - |
              let shard=JOB_COMPLETION_INDEX+1
              exec labrun grade "$LAB" /submissions/*/ --shard "$shard/$SHARDS" --jobs "$JOBS" \
                --exit-zero --reveal --output "/reports/shard-$shard-of-$SHARDS.json"
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: class, subPath: submissions, mountPath: /submissions, readOnly: true }
            - { name: class, subPath: reports, mountPath: /reports }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: class, persistentVolumeClaim: { claimName: class } }
        - { name: scratch, emptyDir: {} }
