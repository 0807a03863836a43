format: 1
id: dpa-migration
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
      conflicts: applies.filter(e, e.code == 409 && e.error.contains('.spec.replicas'))
      taken: writes.filter(w, w.by == 'learner' && w.verb == 'patch' && w.subresource == '' && w.was.count == 2 && w.now.count == 1)
    checks:
      - title: A server-side apply was refused
        that: conflicts.size() > 0
        message: The history has no apply of trial that ended in a conflict over its replicas.
        look: kubectl apply --server-side -f start/trial.yaml
      - title: conflict.txt holds the server's refusal
        that: conflicts.exists(e, squeeze(saved).contains(squeeze(e.error)))
        message: That is not what the API server answered. kubectl prints it on standard error, so save it with 2>.
      - title: A forced apply took the field
        that: taken.exists(w, w.uri.contains('force=true'))
        message: The history has no server-side apply with --force-conflicts that took trial from 2 replicas to 1.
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
      - use: sync-settings
        with: { manifest: 2-server-side/application.yaml, server_side: true }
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
        with: { name: api, manifest: 2-server-side/application.yaml, image: "api:2.2" }
      - use: value-dipped
        with: { name: api, image: "api:2.2", from: 4, advice: "This step shows what server-side apply does alone, with nothing ignored." }

  - id: ping-pong
    manifests:
      - { path: 3-ping-pong/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 3-ping-pong/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with: { name: api, manifest: 3-ping-pong/deployment.yaml, image: "api:2.3", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 3-ping-pong/application.yaml, image: "api:2.3", self_heal: true }
      - use: sync-held
        with: { name: api, image: "api:2.3", floor: 4 }
      - use: value-flapped
        with:
          name: api
          image: "api:2.3"
          field: &memory "spec.template.spec.containers[0].resources.requests.memory"
          from: 256Mi
          advice: Raise the request as the rightsizer, wait until Argo CD has undone it, and raise it again.

  - id: prepare
    points: 20
    manifests:
      - { path: 4-prepare/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 4-prepare/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with: { name: api, manifest: 4-prepare/deployment.yaml, image: "api:2.4", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 4-prepare/application.yaml, image: "api:2.4" }
      - use: sync-held
        with: { name: api, image: "api:2.4", floor: 4 }
      - use: sync-held
        with: { name: api, image: "api:2.4", field: *memory, floor: 256Mi }
      - use: sync-settings
        with: { manifest: 4-prepare/application.yaml, agent: true }
      - title: 4-prepare/deployment.yaml is what was pushed
        script: steps/prepare/pushed.sh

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
          fields: { mode: spec.applyPolicy.mode, count: status.horizontal.target.desiredReplicas }
      scaled: { timeline: { resource: deployments.apps, name: api, fields: { count: spec.replicas } } }
    let:
      previews: advice.filter(a, a.now.mode == 'Preview' && a.now.count != null)
    checks:
      - use: autoscaler
        with: { manifest: 5-preview/dpa.yaml, mode: Preview }
      - title: The DPA gave a recommendation in Preview
        that: previews.size() > 0
        wait: 30
        message: It has no desired replicas yet.
        look: &both kubectl get hpa,dpa
      - title: HPA is the number of replicas that the HPA kept
        actual: answer.HPA
        oneOf: previews.map(a, scaled.filter(w, w.n < a.n && w.by == 'controller').reverse()[0].now.count)
        message: That is not what the HPA had set when the DPA was in Preview.
        look: *both
      - title: DPA is the number that the DPA recommended
        actual: answer.DPA
        equals: previews[previews.size() - 1].now.count
        message: That is not the number of replicas that the DPA desires.
        look: *both

  - id: cut-over
    points: 20
    manifests:
      - { path: 6-cut-over/dpa.yaml, objects: [DatadogPodAutoscaler/api], apply: replay }
    files: [6-cut-over/answers.txt]
    evidence:
      answer: { file: { path: 6-cut-over/answers.txt, as: key-value } }
      hpas: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
      writes: &writes
        timeline: { resource: deployments.apps, name: api, fields: { count: spec.replicas } }
      pods: { history: { resource: pods, by: controller, verbs: [create] } }
    let:
      scaled: writes.filter(w, w.by == 'dpa')
      sized: >-
        pods.filter(e, e.ok && e.response.metadata.?annotations[?'autoscaling.datadoghq.com/rec-id'].hasValue())
          .map(e, e.response.spec.containers[0].resources.requests.memory)
    checks:
      - use: autoscaler
        with: { manifest: 6-cut-over/dpa.yaml, mode: Apply }
      - title: No HPA scales api any more
        that: "!hpas.exists(hpa, hpa.spec.scaleTargetRef.name == 'api')"
        message: Two autoscalers on one Deployment undo each other. Delete the HPA.
        look: kubectl get hpa
      - title: The DPA has scaled api and sized its new Pods
        that: scaled.size() > 0 && sized.size() > 0
        wait: 30
        message: The history has no such writes by the agent yet.
        look: &api labrun timeline deployment/api
      - title: MANAGER is the field manager that the DPA scales as
        actual: answer.MANAGER
        oneOf: scaled.map(w, w.manager)
        message: That is not in the MANAGER column of the DPA's rows.
        look: *api
      - title: POD_MEMORY is what a new Pod requests
        actual: answer.POD_MEMORY
        oneOf: sized
        message: No Pod that the DPA sized requests that. Read it from a Pod, not from the Deployment.
        look: kubectl get pods -l app=api -o jsonpath='{.items[*].spec.containers[0].resources}'

  - id: managers
    manifests:
      - { path: 7-managers/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 7-managers/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: sync-settings
        with: { manifest: 7-managers/application.yaml, server_side: true, agent: true, paths: false }
      - use: argocd-release
        with: { name: api, manifest: 7-managers/deployment.yaml, image: "api:2.7", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 7-managers/application.yaml, image: "api:2.7" }
      - use: value-dipped
        with: { name: api, image: "api:2.7", from: 6, advice: "ServerSideApply=true must be the only sync option, and the DPA in charge." }

  - id: clean-up
    points: 20
    manifests:
      - { path: 8-clean-up/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 8-clean-up/deployment.yaml, objects: [Deployment/api], apply: never }
    checks:
      - use: argocd-release
        with: { name: api, manifest: 8-clean-up/deployment.yaml, image: "api:2.8", replicas: 2, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 8-clean-up/application.yaml, image: "api:2.8" }
      - use: sync-held
        with: { name: api, image: "api:2.8", floor: 6 }
      - use: sync-settings
        with: { manifest: 8-clean-up/application.yaml, paths: false }
      - title: 8-clean-up/deployment.yaml is what was pushed
        script: steps/clean-up/pushed.sh

  - id: drop-replicas
    manifests:
      - { path: 9-drop-replicas/application.yaml, objects: [Application/api], namespace: argocd, apply: replay }
      - { path: 9-drop-replicas/deployment.yaml, objects: [Deployment/api], apply: never }
      - { path: 9-drop-replicas/worker.yaml, objects: [Deployment/worker], apply: never }
    files: [9-drop-replicas/answers.txt]
    checks:
      - use: sync-settings
        with: { manifest: 9-drop-replicas/application.yaml, server_side: true, paths: false }
      - use: argocd-release
        with: { name: api, manifest: 9-drop-replicas/deployment.yaml, image: "api:2.9", replicas: absent, keeps: *api-rest }
      - use: argocd-application
        with: { name: api, manifest: 9-drop-replicas/application.yaml, image: "api:2.9" }
      - use: argocd-release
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
      - use: sync-held
        with:
          name: api
          image: "api:2.9"
          floor: 6
          why: Git still had replicas in that sync, or no autoscaler owned the field beside Argo CD.
      - use: dip-answer
        with: { name: worker, image: "worker:2.9", file: 9-drop-replicas/answers.txt, key: WORKER }

  - id: recreate
    files: [10-recreate/answers.txt]
    evidence:
      answer: { file: { path: 10-recreate/answers.txt, as: key-value } }
      writes: *writes
    let:
      returns: >-
        writes.filter(w, w.by == 'argocd' && w.was.count == null
          && writes.exists(gone, gone.n < w.n && gone.by == 'learner' && gone.now.count == null))
    checks:
      - title: Argo CD made api again after you deleted it
        that: returns.size() > 0
        message: Delete the Deployment with kubectl, and sync.
        look: *api
      - title: REPLICAS is what it came back with
        actual: answer.REPLICAS
        oneOf: returns.map(w, w.now.count)
        message: That is not the number in the row after your `delete`. A server-side apply shows as `patch` even where it creates.
        look: *api
