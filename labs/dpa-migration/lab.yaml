format: 1
id: dpa-migration
version: 2
namespace: payments
needs: [argocd, dpa]

steps:
  - id: conflict
    files: [1-conflict/conflict.txt]
    evidence:
      saved: { file: { path: 1-conflict/conflict.txt, as: text } }
      applies: { history: { resource: deployments.apps, name: trial, verbs: [write] } }
      writes: { timeline: { resource: deployments.apps, name: trial, fields: { count: spec.replicas } } }
    let:
      conflicts: applies.filter(e, e.code == 409 && e.error.matches(r'1 conflict.*"kube-controller-manager".*\.spec\.replicas'))
      taken: >-
        writes.filter(w, w.by == 'learner' && w.verb == 'patch' && w.subresource == '' && w.was.count != null && w.was.count > 1 && w.now.count == 1)
    checks:
      - title: A server-side apply was refused
        that: conflicts.size() > 0
        message: >-
          The history has no apply of trial whose one conflict was with the HPA, over the replicas.
          If you have scaled trial by hand, scale it to 1 and let the HPA put it back first.
        look: kubectl apply --server-side -f start/trial.yaml
      - title: conflict.txt holds the server's refusal
        that: conflicts.exists(e, squeeze(saved).contains(squeeze(e.error)))
        message: That is not what the API server answered about the HPA's field. kubectl prints it on standard error, so save it with 2>.
      - title: A forced apply took the field
        that: taken.exists(w, w.uri.contains('force=true'))
        message: The history has no server-side apply with --force-conflicts that took trial down to 1 replica. Wait until it has 2, and do that.
        look: &trial labrun timeline deployment/trial
      - title: A client-side apply took it without asking
        that: taken.exists(w, w.manager == 'kubectl-client-side-apply')
        message: Once the HPA has put trial back to 2, apply the file without --server-side.
        look: *trial

  - id: server-side
    manifests:
      - { path: 2-server-side/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 2-server-side/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with:
          name: api
          manifest: 2-server-side/deployment.yaml
          image: "api:2.2"
          replicas: 2
          keeps: &api-rest
            apiVersion: apps/v1
            metadata: { annotations: { labrun/total-cpu: 240m, labrun/memory: 160Mi } }
            spec:
              selector: { matchLabels: { app: api } }
              template:
                metadata: { labels: { app: api } }
                spec: { containers: [{ name: api, resources: { requests: { cpu: 100m, memory: 128Mi } } }] }
      - use: argocd-application
        with: { name: api, manifest: 2-server-side/application.yaml, options: [ServerSideApply=true], ignores: false }
      - use: argocd-sync
        with:
          name: api
          manifest: 2-server-side/application.yaml
          image: "api:2.2"
          effect: dipped
          level: 4
          to: 2
          advice: Apply this step's Application, wait until api is scaled up again, and ship its Deployment once more.

  - id: ping-pong
    manifests:
      - { path: 3-ping-pong/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 3-ping-pong/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with: { name: api, manifest: 3-ping-pong/deployment.yaml, image: "api:2.3", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 3-ping-pong/application.yaml, self_heal: true, options: [RespectIgnoreDifferences=true] }
      - id: replicas
        use: argocd-sync
        with: { name: api, manifest: 3-ping-pong/application.yaml, image: "api:2.3", effect: held, level: 4 }
      - id: memory
        use: argocd-sync
        with:
          name: api
          manifest: 3-ping-pong/application.yaml
          image: "api:2.3"
          effect: flapped
          field: &memory "spec.template.spec.containers[0].resources.requests.memory"
          level: 256Mi
          advice: >-
            With this step's Application and image in the cluster, raise the request as the rightsizer,
            wait until Argo CD has undone it, and raise it again.

  - id: prepare
    points: 20
    manifests:
      - { path: 4-prepare/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 4-prepare/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with: { name: api, manifest: 4-prepare/deployment.yaml, image: "api:2.4", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 4-prepare/application.yaml }
      - use: ignore-rules
        with: { manifest: 4-prepare/application.yaml }
      - title: 4-prepare/deployment.yaml is what was pushed
        script: steps/prepare/pushed.sh
      - id: replicas
        use: argocd-sync
        with: { name: api, manifest: 4-prepare/application.yaml, image: "api:2.4", effect: held, level: 4 }
      - id: memory
        use: argocd-sync
        with: { name: api, manifest: 4-prepare/application.yaml, image: "api:2.4", effect: held, field: *memory, level: 256Mi }

  - id: preview
    manifests:
      - { path: 5-preview/dpa.yaml, objects: [DatadogPodAutoscaler/api] }
    files: [5-preview/answers.txt]
    evidence:
      answer: { file: { path: 5-preview/answers.txt, as: key-value } }
      advice:
        timeline:
          resource: datadogpodautoscalers.datadoghq.com
          name: api
          fields: { spec: spec, count: status.horizontal.target.desiredReplicas, error: "status.conditions[0].message" }
      dpa: { file: { path: 5-preview/dpa.yaml, as: applied } }
      writes: &writes
        timeline:
          resource: deployments.apps
          name: api
          fields:
            count: spec.replicas
            cpu: "metadata.annotations['labrun/total-cpu']"
            memory: "metadata.annotations['labrun/memory']"
            request: "spec.template.spec.containers[0].resources.requests.cpu"
    let:
      # Only what it advised with this file's settings, under the lab's own load.
      previews: >-
        advice.filter(a, a.now.count != null && a.now.spec.applyPolicy.mode == 'Preview'
          && ['targetRef', 'constraints', 'objectives'].all(part, alike(a.now.spec[?part].orValue(null), dpa.spec[?part].orValue(null)))
          && includes(writes.filter(w, w.n < a.n).reverse()[0].now, {'cpu': '240m', 'request': '100m'}))
      latest: advice[advice.size() - 1].now
    checks:
      - use: autoscaler
        with: { manifest: 5-preview/dpa.yaml, mode: Preview }
      - title: The DPA has had time to recommend
        that: previews.size() > 0 || latest.spec == null || latest.count != null || latest.error != null
        wait: 30
        message: It has no desired replicas yet. It needs a Ready Pod of api.
        look: &both kubectl get hpa,dpa
      - title: The DPA gave a recommendation in Preview
        that: previews.size() > 0
        message: It gave none with this file's settings, under the lab's own load.
        mistakes:
          - when: latest.error != null
            message: Its ERROR column says why.
          - when: "true"
            message: Give api the annotations and the CPU request of start/deployment.yaml, then delete the DPA and apply this file again.
        look: *both
      - title: HPA is the number of replicas that the HPA kept
        actual: answer.HPA
        equals: writes.filter(w, w.by == 'controller')[0].now.count
        message: That is not what the HPA had set while it alone scaled api. Its rows are those of kube-controller-manager.
        mistakes:
          - when: writes.exists(w, w.by == 'dpa')
            message: The DPA has been in Apply mode, so the number that api has now may be the DPA's.
        look: &api labrun timeline deployment/api
      - title: DPA is the number that the DPA recommended
        actual: answer.DPA
        equals: previews[previews.size() - 1].now.count
        message: That is not the number of replicas that the DPA desired with this file's settings.
        look: labrun timeline dpa/api spec.applyPolicy.mode status.horizontal.target.desiredReplicas

  - id: cut-over
    points: 20
    manifests:
      - { path: 6-cut-over/dpa.yaml, objects: [DatadogPodAutoscaler/api], apply: replay }
    files: [6-cut-over/answers.txt]
    evidence:
      answer: { file: { path: 6-cut-over/answers.txt, as: key-value } }
      hpas: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
      dpas: { object: { apiVersion: datadoghq.com/v1alpha2, kind: DatadogPodAutoscaler } }
      writes: *writes
      pods: { history: { resource: pods, by: controller, verbs: [create] } }
    let:
      scaled: writes.filter(w, w.by == 'dpa')
      sized: >-
        pods.filter(e, e.ok && e.response.metadata.?annotations[?'autoscaling.datadoghq.com/rec-id'].hasValue()
          && writes.filter(w, w.n < e.n).reverse()[0].now.memory == '160Mi')
          .map(e, e.response.spec.containers[0].resources.requests.memory)
      latest: writes[writes.size() - 1].now
      acting: >-
        dpas.filter(dpa, includes(dpa, {'spec': {'targetRef': {'name': 'api'}, 'applyPolicy': {'mode': 'Apply'} } })
          && !includes(dpa, {'status': {'conditions': [{'type': 'Error', 'status': 'True'}] } }))
      idle: scaled.size() == 0 && acting.exists(dpa, dpa.?status.?horizontal.?target.?desiredReplicas.orValue(0) == latest.count)
    checks:
      - use: autoscaler
        with: { manifest: 6-cut-over/dpa.yaml, mode: Apply }
      - title: No HPA scales api any more
        that: "!hpas.exists(hpa, hpa.spec.scaleTargetRef.name == 'api')"
        message: Two autoscalers on one Deployment undo each other. Delete the HPA.
        look: kubectl get hpa
      - title: The DPA has had time to act
        that: scaled.size() > 0 && sized.size() > 0 || acting.size() == 0 || idle || latest.memory != '160Mi'
        wait: 30
        message: Another 30 s were not enough.
      - title: The DPA has scaled api and sized its new Pods
        that: scaled.size() > 0 && sized.size() > 0
        message: The history does not have both from the agent, under the lab's own load.
        mistakes:
          - when: acting.size() == 0
            message: No DPA is acting on api now. Apply 6-cut-over/dpa.yaml, and read the ERROR column of `kubectl get dpa`.
          - when: idle
            message: api had the DPA's number already. Scale it to 4, and the DPA will scale it back.
          - when: latest.memory != '160Mi'
            message: Give api the annotations of start/deployment.yaml.
        look: *api
      - title: MANAGER is the field manager that the DPA scales as
        actual: answer.MANAGER
        oneOf: scaled.map(w, w.manager)
        message: That is not in the MANAGER column of the DPA's rows.
        look: *api
      - title: POD_MEMORY is what a new Pod requests
        actual: answer.POD_MEMORY
        oneOf: sized
        message: That is not what the DPA gave the Pods under the lab's own load. Read it from a Pod, not from the Deployment, and keep its unit.
        look: kubectl get pods -l app=api -o jsonpath='{.items[*].spec.containers[0].resources}'

  - id: managers
    manifests:
      - { path: 7-managers/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 7-managers/deployment.yaml, objects: [Deployment/api], apply: never }
    evidence:
      application: { file: { path: 7-managers/application.yaml, as: yaml } }
    checks:
      - use: ignore-rules
        with: { manifest: 7-managers/application.yaml, paths: false }
      - title: The agent is the only manager that is ignored
        that: application.spec.ignoreDifferences.all(rule, rule.managedFieldsManagers.all(manager, manager == 'datadog-cluster-agent'))
        message: ignoreDifferences must have a rule for datadog-cluster-agent, and nothing else.
      - title: ServerSideApply=true is the only sync option
        that: application.spec.syncPolicy.syncOptions.all(option, option == 'ServerSideApply=true' || option == 'RespectIgnoreDifferences=false')
        message: spec.syncPolicy.syncOptions must list that, and nothing else.
      - use: argocd-release
        with: { name: api, manifest: 7-managers/deployment.yaml, image: "api:2.7", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 7-managers/application.yaml, options: [ServerSideApply=true] }
      - use: argocd-sync
        with:
          name: api
          manifest: 7-managers/application.yaml
          image: "api:2.7"
          effect: dipped
          level: 6
          to: 2
          advice: Apply this step's Application, wait until the DPA, in Apply mode, has api at 6, and ship the Deployment once more.

  - id: clean-up
    points: 20
    manifests:
      - { path: 8-clean-up/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 8-clean-up/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with: { name: api, manifest: 8-clean-up/deployment.yaml, image: "api:2.8", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 8-clean-up/application.yaml }
      - use: ignore-rules
        with: { manifest: 8-clean-up/application.yaml, paths: false }
      - title: 8-clean-up/deployment.yaml is what was pushed
        script: steps/clean-up/pushed.sh
      - use: argocd-sync
        with: { name: api, manifest: 8-clean-up/application.yaml, image: "api:2.8", effect: held, level: 6 }

  - id: drop-replicas
    manifests:
      - { path: 9-drop-replicas/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 9-drop-replicas/deployment.yaml, objects: [Deployment/api], apply: never }
      - { path: 9-drop-replicas/worker.yaml, objects: [Deployment/worker], apply: never }
    files: [9-drop-replicas/answers.txt]
    evidence:
      claims:
        timeline:
          resource: deployments.apps
          name: api
          fields: { count: spec.replicas, image: "spec.template.spec.containers[0].image", managers: metadata.managedFields }
    checks:
      - id: api
        use: argocd-release
        with: { name: api, manifest: 9-drop-replicas/deployment.yaml, image: "api:2.9", replicas: absent, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 9-drop-replicas/application.yaml, options: [ServerSideApply=true], ignores: false }
      - id: worker
        use: argocd-release
        with:
          name: worker
          manifest: 9-drop-replicas/worker.yaml
          image: "worker:2.9"
          replicas: absent
          keeps:
            apiVersion: apps/v1
            spec:
              selector: { matchLabels: { app: worker } }
              template:
                metadata: { labels: { app: worker } }
                spec: { containers: [{ name: worker }] }
      - title: Argo CD gave up its claim, and api kept its replicas
        that: >-
          claims.exists(w, w.by == 'argocd' && w.was.image != null && w.now.image != null && w.was.image != w.now.image
            && (w.now.image + '.').startsWith('api:2.9.') && w.now.count == w.was.count
            && !('argocd-controller' in owners({'spec': {'replicas': 1}, 'metadata': {'managedFields': w.now.managers} }, 'spec.replicas')))
        message: >-
          No sync brought api:2.9 with no replicas in Git and left their number alone.
          Wait until the DPA has api at 6, and ship the file with an image tag that you have not used yet.
        look: *api
      - use: argocd-sync
        with:
          name: api
          manifest: 9-drop-replicas/application.yaml
          image: "api:2.9"
          effect: held
          level: 6
          in_git: false
          advice: In the last try Git still had replicas, or the sync was not server-side, or Argo CD alone owned the field.
      - use: value-dipped
        with:
          name: worker
          image: "worker:2.9"
          from: 2
          to: 1
          advice: Ship start/worker.yaml, so that Argo CD alone owns the field, and then 9-drop-replicas/worker.yaml.
      - use: dip-answer
        with: { name: worker, image: "worker:2.9", file: 9-drop-replicas/answers.txt, key: WORKER, to: 1 }

  - id: recreate
    files: [10-recreate/answers.txt]
    evidence:
      answer: { file: { path: 10-recreate/answers.txt, as: key-value } }
      writes: *writes
    let:
      returns: >-
        writes.filter(w, w.by == 'argocd' && w.was.count == null
          && writes.exists(gone, gone.n < w.n && gone.by == 'learner' && gone.now.count == null))
      # With replicas in Git, it comes back with those.
      bare: returns.filter(w, w.now.count == 1)
    checks:
      - title: Argo CD made api again after you deleted it
        that: bare.size() > 0
        message: Delete the Deployment with kubectl, and sync, while Git has no replicas for it.
        mistakes:
          - when: returns.size() > 0
            message: Git had them when you tried, so first push 9-drop-replicas/deployment.yaml.
        look: *api
      - title: REPLICAS is what it came back with
        actual: answer.REPLICAS
        oneOf: bare.map(w, w.now.count)
        message: >-
          That is not the number in the row after your `delete`, with no replicas in Git.
          A server-side apply shows as `patch` even where it creates.
        look: *api
