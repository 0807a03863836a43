- objects:
    - { kind: ConfigMap, metadata: { name: a }, data: { COLOUR: teal, PORT: "80", app.conf: "x=1\n" }, binaryData: { blob: aGk= } }
    - { kind: ConfigMap, metadata: { name: b }, data: { COLOUR: red } }
    - { kind: ConfigMap, metadata: { name: empty } }
    - kind: Secret
      metadata: { name: db }
      # hunter2, hunter2 with a line break, and a web token.
      data: { password: aHVudGVyMg==, echoed: aHVudGVyMgo=, token: ZXlKaGJHY2lPaUpTVXpJMU5pSjkuZXlKemRXSWlPaUpoSW4wLlRoZVNpZ25hdHVyZU9mVGhlVG9rZW4= }
    - kind: CronJob
      metadata: { name: env }
      spec:
        jobTemplate:
          spec:
            template:
              metadata: { labels: { app: web } }
              spec:
                initContainers: [{ name: init, env: [{ name: EARLY, value: a }] }]
                containers:
                  - { name: bare }
                  - name: app
                    envFrom:
                      - configMapRef: { name: a }
                      - configMapRef: { name: b }
                      - configMapRef: { name: empty }
                      - configMapRef: { name: absent, optional: true }
                      - { prefix: DB_, secretRef: { name: db } }
                    env:
                      - { name: PORT, value: "81" }
                      - { name: OWN, valueFrom: { configMapKeyRef: { name: a, key: COLOUR } } }
                      - { name: COLOUR, valueFrom: { configMapKeyRef: { name: a, key: absent, optional: true } } }
                      - { name: URL, value: "$(OWN):$(PORT)/$$(PORT)/$(LATER)/$x$(" }
                      - { name: LATER }
                      - { name: DSN, value: "u:$(DB_password)" }
                      - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
                      - { name: APP, valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } }
    - { kind: Pod, metadata: { name: no-key }, spec: { containers: [{ env: [{ name: A, valueFrom: { secretKeyRef: { name: db, key: pass } } }] }] } }
    - { kind: Pod, metadata: { name: no-map }, spec: { containers: [{ env: [{ name: A, value: a }], envFrom: [{ configMapRef: { name: c } }] }] } }
    - kind: Pod
      metadata: { name: files }
      spec:
        volumes:
          - { name: all, configMap: { name: a } }
          - { name: some, secret: { secretName: db, items: [{ key: password, path: deep/pw }] } }
          - { name: mixed, projected: { sources: [{ configMap: { name: b } }, { secret: { name: db } }, { downwardAPI: { items: [{ path: me, fieldRef: { fieldPath: metadata.name } }] } }] } }
          - { name: scratch, emptyDir: {} }
          - { name: lost, configMap: { name: c } }
        containers:
          - env: [{ name: WHICH, value: PORT }]
            volumeMounts:
              - { name: all, mountPath: /etc/app/, readOnly: true }
              - { name: some, mountPath: /etc/app/secret }
              - { name: some, mountPath: /part, subPath: deep }
              - { name: all, mountPath: /opt/one.conf, subPath: app.conf }
              - { name: all, mountPath: /opt/slip.conf, subPath: ap.conf }
              - { name: all, mountPath: /srv/app.conf }
              - { name: all, mountPath: /chosen, subPathExpr: $(WHICH) }
              - { name: mixed, mountPath: mixed }
              - { name: scratch, mountPath: /mixed/COLOUR }
              - { name: lost, mountPath: /lost }
  cases:
    - [gets-env, { workload: CronJob/env, name: COLOUR, value: red, from: ConfigMap/b }, passes]
    - [gets-env, { workload: CronJob/env, name: COLOUR, value: teal }, 'is "red", and the task asks for "teal"']
    - [gets-env, { workload: CronJob/env, name: COLOUR, container: bare }, gets no variable COLOUR]
    - [gets-env, { workload: CronJob/env, name: COLOUR, container: gone }, "has no container gone. It has bare, app, init"]
    - [gets-env, { workload: CronJob/env, name: COLOR }, It gets COLOUR]
    - [gets-env, { workload: CronJob/env, name: PORT, value: 81 }, passes]
    - [gets-env, { workload: CronJob/env, name: PORT, from: ConfigMap/a }, is written into the Pod's spec]
    - [gets-env, { workload: CronJob/env, name: OWN, value: teal, from: ConfigMap/a, key: COLOUR }, passes]
    - [gets-env, { workload: CronJob/env, name: OWN, from: ConfigMap/a, key: OWN }, comes from the key COLOUR of ConfigMap/a]
    - [gets-env, { workload: CronJob/env, name: OWN, from: Secret/a }, comes from Secret/a]
    - [gets-env, { workload: CronJob/env, name: URL, value: "teal:81/$(PORT)/$(LATER)/$x$(" }, passes]
    - [gets-env, { workload: CronJob/env, name: LATER, value: "" }, passes]
    - [gets-env, { workload: CronJob/env, name: DSN, value: "u:hunter2", from: Secret/db }, passes]
    - [gets-env, { workload: CronJob/env, name: DSN, value: other }, "comes from a Secret, and is not the value"]
    - [gets-env, { workload: CronJob/env, name: DB_echoed, value: hunter2 }, line break at its end]
    - [gets-env, { workload: CronJob/env, name: DB_token, value: eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.TheSignatureOfTheToken }, passes]
    - [gets-env, { workload: CronJob/env, name: DB_token, value: eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.NotSignatureOfTheToken }, is not the value]
    - [gets-env, { workload: CronJob/env, name: blob }, gets no variable]
    - [gets-env, { workload: CronJob/env, name: POD, from: metadata.name }, passes]
    - [gets-env, { workload: CronJob/env, name: POD, value: env }, depends on metadata.name]
    - [gets-env, { workload: CronJob/env, name: APP, value: web }, passes]
    - [gets-env, { workload: CronJob/env, name: EARLY }, gets no variable]
    - [gets-env, { workload: CronJob/env, name: EARLY, container: init }, passes]
    - [gets-env, { workload: Pod/no-key, name: A }, needs the key pass of Secret/db]
    - [gets-env, { workload: Pod/no-map, name: A }, "cannot start, because it needs ConfigMap/c"]
    - [gets-env, { workload: ConfigMap/a, name: A }, "lab: a workload is written as"]
    - [gets-file, { workload: Pod/files, path: /etc/app/app.conf, content: x=1, from: ConfigMap/a, read_only: true }, passes]
    - [gets-file, { workload: Pod/files, path: /etc/app/app.conf, content: x=2 }, and the task asks for "x=2"]
    - [gets-file, { workload: Pod/files, path: /etc//app/blob, content: hi }, passes]
    - [gets-file, { workload: Pod/files, path: /etc/app/, from: ConfigMap/a }, passes]
    - [gets-file, { workload: Pod/files, path: /etc/app/, from: ConfigMap/b }, comes from the key]
    - [gets-file, { workload: Pod/files, path: /etc/app/secret/deep/pw, content: hunter2, key: password }, passes]
    - [gets-file, { workload: Pod/files, path: /etc/app/secret/password }, gives it /etc/app/secret/deep/pw]
    - [gets-file, { workload: Pod/files, path: /etc/application/app.conf }, No volume is mounted]
    - [gets-file, { workload: Pod/files, path: /part/pw, from: Secret/db }, passes]
    - [gets-file, { workload: Pod/files, path: /part/pw, read_only: true }, "readOnly: true"]
    - [gets-file, { workload: Pod/files, path: /opt/one.conf, content: x=1 }, passes]
    - [gets-file, { workload: Pod/files, path: /opt/, from: ConfigMap/a }, passes]
    - [gets-file, { workload: Pod/files, path: /opt/slip.conf }, nothing at the subPath ap.conf]
    - [gets-file, { workload: Pod/files, path: /srv/app.conf, content: x=1 }, That is a folder]
    - [gets-file, { workload: Pod/files, path: /srv/app.conf, key: app.conf }, That is a folder]
    - [gets-file, { workload: Pod/files, path: /srv/app.conf, from: ConfigMap/a }, That is a folder]
    - [gets-file, { workload: Pod/files, path: /chosen, content: 80 }, passes]
    - [gets-file, { workload: Pod/files, path: /mixed/password, from: Secret/db }, passes]
    - [gets-file, { workload: Pod/files, path: /mixed/me, content: files }, passes]
    - [gets-file, { workload: Pod/files, path: /mixed/COLOUR }, in the volume scratch]
    - [gets-file, { workload: Pod/files, path: /lost/a }, "needs ConfigMap/c, which does not exist"]
