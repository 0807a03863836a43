format: 1
id: dpa-migration
version: 2
namespace: payments
needs: [argocd, dpa]

with:
  name: api
  replicas: 2
  level: 4
  keeps:
    apiVersion: apps/v1
    metadata: { annotations: { labrun/total-cpu: 240m, labrun/memory: 160Mi } }
    spec:
      selector: { matchLabels: { app: api } }
      template:
        metadata: { labels: { app: api } }
        spec: { containers: [{ name: api, resources: { requests: { cpu: 100m, memory: 128Mi } } }] }

steps:
  - id: conflict
    files: [1-conflict/conflict.txt]
    evidence:
      saved: { file: { path: 1-conflict/conflict.txt, as: text } }
      applies: { history: { resource: deployments.apps, name: trial, verbs: [write] } }
      writes: { timeline: { resource: deploy/trial, fields: { count: spec.replicas } } }
    let:
      conflicts: applies.filter(e, e.code == 409 && e.error.matches(r'1 conflict.*"kube-controller-manager".*\.spec\.replicas'))
      taken: writes.filter(w, w.by == 'learner' && w.verb == 'patch' && w.subresource == '' && w.now.count == 1 && !(w.was.count in [null, 0]))
    checks:
      - title: A server-side apply was refused
        that: conflicts != []
        message: No apply conflicted with the HPA alone. If you scaled trial by hand, scale it to 1 and let the HPA put it back.
      - title: conflict.txt holds the refusal
        that: conflicts.exists(e, squeeze(saved).contains(squeeze(e.error)))
        message: That is not what the API server answered. kubectl prints it on standard error, so save it with 2>.
      - title: A forced apply took the field
        that: taken.exists(w, w.uri.contains('force=true'))
        message: Once trial has 2, apply with --server-side --force-conflicts.
      - title: A client-side apply took it
        that: taken.exists(w, w.manager == 'kubectl-client-side-apply')
        message: Once trial is back at 2, apply without --server-side.

  - id: server-side
    checks:
      - { use: argocd-release, with: { manifest: 2-server-side/deployment.yaml, image: api:2.2 } }
      - { use: argocd-application, with: { manifest: &app 2-server-side/application.yaml, options: [ServerSideApply=true], ignores: false } }
      - { use: argocd-sync, with: { manifest: *app, image: api:2.2, effect: dipped, to: 2 } }

  - id: ping-pong
    checks:
      - { use: argocd-release, with: { manifest: 3-ping-pong/deployment.yaml, image: api:2.3 } }
      - { use: argocd-application, with: { manifest: &app 3-ping-pong/application.yaml, self_heal: true, options: [RespectIgnoreDifferences=true] } }
      - { id: replicas, use: argocd-sync, with: { manifest: *app, image: api:2.3, effect: held } }
      - id: memory
        use: argocd-sync
        with:
          manifest: *app
          image: api:2.3
          effect: flapped
          field: &memory spec.template.spec.containers[0].resources.requests.memory
          level: 256Mi
          advice: After the release, raise the request, wait until Argo CD has undone it, and raise it again.

  - id: prepare
    points: 20
    checks:
      - { use: argocd-release, with: { manifest: 4-prepare/deployment.yaml, image: api:2.4 } }
      - { use: argocd-application, with: { manifest: &app 4-prepare/application.yaml } }
      - { use: ignore-rules, with: { manifest: *app, paths: true } }
      - { title: The file is what was pushed, script: steps/prepare/pushed.sh }
      - { id: replicas, use: argocd-sync, with: { manifest: *app, image: api:2.4, effect: held } }
      - { id: memory, use: argocd-sync, with: { manifest: *app, image: api:2.4, effect: held, field: *memory, level: 256Mi } }

  - id: preview
    manifests: { 5-preview/dpa.yaml: DatadogPodAutoscaler/api }
    evidence:
      dpa: { file: { path: 5-preview/dpa.yaml, as: applied } }
      advice:
        timeline:
          resource: datadogpodautoscalers.datadoghq.com/api
          fields: { spec: spec, count: status.horizontal.target.desiredReplicas, error: "status.conditions[0].message" }
      writes: &writes
        timeline:
          resource: deploy/api
          fields:
            count: spec.replicas
            cpu: metadata.annotations['labrun/total-cpu']
            memory: metadata.annotations['labrun/memory']
            request: spec.template.spec.containers[0].resources.requests.cpu
    let:
      previews: >-
        advice.filter(a, a.now.count != null && a.now.spec.applyPolicy.mode == 'Preview'
          && ['targetRef', 'constraints', 'objectives'].all(key, alike(a.now.spec[?key].orValue(null), dpa.spec[key]))
          && includes(at(writes, a), {'cpu': '240m', 'request': '100m'}))
      now: advice.reverse()[0].now
    checks:
      - { use: autoscaler, with: { manifest: 5-preview/dpa.yaml, mode: Preview } }
      - title: The DPA gave advice in Preview
        that: previews != []
        wait: 30
        mistakes: [{ message: The DPA needs a Ready Pod of api. }]
        look: kubectl get hpa,dpa
        obstacles:
          - { when: now.error != null, message: The DPA's ERROR column says what is wrong. }
          - when: now.spec == null || now.count != null
            message: Give api the annotations and requests of start/deployment.yaml, and make the DPA anew from this file.
    answers:
      5-preview/answers.txt:
        HPA:
          number: writes.filter(w, w.by == 'controller')[0].now.count
          message: That is not what the HPA had set while it alone scaled api.
          mistakes: [{ when: "writes.exists(w, w.by == 'dpa')", message: The DPA has scaled it since. }]
        DPA:
          number: previews.reverse()[0].now.count
          message: That is not what the DPA desired with this file's settings.

  - id: cut-over
    points: 20
    manifests: [{ path: 6-cut-over/dpa.yaml, objects: [DatadogPodAutoscaler/api], apply: replay }]
    evidence:
      hpas: { object: hpa }
      dpas: { object: { apiVersion: datadoghq.com/v1alpha2, kind: DatadogPodAutoscaler } }
      pods: { history: { create: pods, by: controller } }
      writes: *writes
    let:
      scaled: writes.filter(w, w.by == 'dpa')
      sized: pods.filter(e, e.response.metadata.?annotations[?'autoscaling.datadoghq.com/rec-id'].hasValue() && at(writes, e).memory == '160Mi')
      now: writes.reverse()[0].now
      acting: >-
        dpas.filter(it, includes(it.spec, {'targetRef': {'name': 'api'}, 'applyPolicy': {'mode': 'Apply'} })
          && !includes(it.?status.orValue({}), {'conditions': [{'type': 'Error', 'status': 'True'}]}))
    checks:
      - { use: autoscaler, with: { manifest: 6-cut-over/dpa.yaml, mode: Apply } }
      - title: No HPA scales api
        that: "!hpas.exists(it, it.spec.scaleTargetRef.name == 'api')"
        message: Two autoscalers undo each other. Delete the HPA.
      - title: The DPA has scaled api and sized its Pods
        that: scaled != [] && sized != []
        wait: 30
        look: labrun timeline deployment/api
        obstacles:
          - when: acting == []
            message: No DPA is acting on api. Apply the file, and read the ERROR column of `kubectl get dpa`.
          - when: scaled == [] && acting.exists(it, it.status.horizontal.target.desiredReplicas == now.count)
            message: api had the DPA's number already. Scale it to 4, and the DPA will scale it back.
          - { when: now.memory != '160Mi', message: Give api the annotations of start/deployment.yaml. }
    answers:
      6-cut-over/answers.txt:
        MANAGER: { text: "scaled.map(w, w.manager)", message: That is not in the MANAGER column of the DPA's rows. }
        POD_MEMORY:
          quantity: sized.map(e, e.response.spec.containers[0].resources.requests.memory)
          message: That is not what the DPA gave the Pods. Read it from a Pod, not from the Deployment.

  - id: managers
    checks:
      - { use: argocd-application, with: { manifest: &app 7-managers/application.yaml, options: [ServerSideApply=true] } }
      - { use: ignore-rules, with: { manifest: *app } }
      - manifest: *app
        has:
          spec:
            ignoreDifferences: { only: [{ managedFieldsManagers: { only: [datadog-cluster-agent] } }] }
            syncPolicy: { syncOptions: { only: [{ anyOf: [ServerSideApply=true, RespectIgnoreDifferences=false] }] } }
      - { use: argocd-release, with: { manifest: 7-managers/deployment.yaml, image: api:2.7 } }
      - { use: argocd-sync, with: { manifest: *app, image: api:2.7, effect: dipped, level: 6, to: 2 } }

  - id: clean-up
    points: 20
    checks:
      - { use: argocd-release, with: { manifest: 8-clean-up/deployment.yaml, image: api:2.8 } }
      - { use: argocd-application, with: { manifest: &app 8-clean-up/application.yaml } }
      - { use: ignore-rules, with: { manifest: *app } }
      - { title: The file is what was pushed, script: steps/clean-up/pushed.sh }
      - { use: argocd-sync, with: { manifest: *app, image: api:2.8, effect: held, level: 6 } }

  - id: drop-replicas
    evidence:
      claims:
        timeline:
          resource: deploy/api
          fields: { count: spec.replicas, image: "spec.template.spec.containers[0].image", managers: metadata.managedFields }
    checks:
      - { id: api, use: argocd-release, with: { manifest: 9-drop-replicas/deployment.yaml, image: api:2.9, replicas: absent } }
      - { use: argocd-application, with: { manifest: &app 9-drop-replicas/application.yaml, options: [ServerSideApply=true], ignores: false } }
      - id: worker
        use: argocd-release
        with:
          name: worker
          manifest: 9-drop-replicas/worker.yaml
          image: worker:2.9
          replicas: absent
          keeps:
            apiVersion: apps/v1
            spec:
              selector: { matchLabels: { app: worker } }
              template: { metadata: { labels: { app: worker } }, spec: { containers: [{ name: worker }] } }
      - title: Argo CD gave up its claim, and api held
        that: >-
          claims.exists(w, w.by == 'argocd' && !(w.was.image in [null, w.now.image]) && glob('api:2.9.*', w.now.image + '.') && w.now.count == w.was.count
            && !('argocd-controller' in owners({'spec': {'replicas': 1}, 'metadata': {'managedFields': w.now.managers} }, 'spec.replicas')))
        message: No sync of api:2.9 with no replicas in Git left them alone. At 6, ship with a new image tag.
      - use: argocd-sync
        with:
          manifest: *app
          image: api:2.9
          effect: held
          level: 6
          in_git: false
          advice: Git still had replicas, or the sync was not server-side, or Argo CD alone owned them.
      - { use: value-dipped, with: { name: worker, image: worker:2.9, from: 2, to: 1, advice: Ship start/worker.yaml first. } }
      - { use: dip-answer, with: { name: worker, image: worker:2.9, file: 9-drop-replicas/answers.txt, key: WORKER, to: 1 } }

  - id: recreate
    evidence: { writes: *writes }
    let:
      returns: >-
        writes.filter(w, w.by == 'argocd' && w.was.count == null
          && writes.exists(gone, gone.n < w.n && gone.by == 'learner' && gone.now.count == null)).map(w, w.now.count)
    checks:
      - title: Argo CD made api again
        that: 1 in returns
        message: Delete the Deployment with kubectl, and sync, while Git has no replicas for it.
        mistakes: [{ when: "returns != []", message: Git had them. Push step 9's file first. }]
    answers:
      10-recreate/answers.txt:
        REPLICAS:
          number: returns.filter(count, count == 1)
          message: That is not the number in the row after your `delete`. That row may say `patch`.
