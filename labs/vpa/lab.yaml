format: 1
id: vpa
version: 2
namespace: vpa
needs: [vpa]

# CPU is in millicores and memory in Mi. Each workload is far from its recommendation, whatever is drawn.
variables:
  web_request: { choice: [1000, 1200, 1500, 2000] }
  ratio: { range: [2, 4] }
  web_cpu: { range: [320, 700] }
  web_memory: { range: [260, 360] }
  max_cpu: { choice: [150, 180, 200, 220, 250, 280, 300] }
  min_memory: { choice: [512, 640, 768] }
  api_replicas: { range: [3, 4] }
  api_kept: { cel: api_replicas - 1 }
  worker_memory: { range: [250, 330] }
  worker_limit: { choice: [400, 450, 500, 550, 600] }
  leak: { cel: worker_limit + 50 }
  shop_load: { choice: [300, 400, 500, 600] }
  shop_request: { cel: 2 * shop_load }
  shop_max: { range: [4, 5] }

# An answer is compared with the advice for the lab's own loads, whatever else the VPA has said. A target is the end of
# the usage's bucket plus 15%, so it lies between 1.15 times the usage and 1.15 times (1.05 times the usage, plus 10).
# Before each wait stands a check that what it waits for has happened, or still can.
steps:
  - id: recommend
    manifests:
      - { path: web-off.yaml, objects: [VerticalPodAutoscaler/web] }
    files: [recommend.txt]
    evidence:
      statuses: &web-statuses { history: { resource: verticalpodautoscalers, name: web, subresource: status, by: vpa } }
      pods: &pods { history: { resource: pods, verbs: [create], by: controller } }
      answer: { file: { path: recommend.txt, as: key-value } }
    let:
      said: &web-said >-
        statuses.filter(e, e.ok && e.response.spec.targetRef.name == 'web' && e.response.status.?recommendation.?containerRecommendations.hasValue())
          .map(e, e.response.status.recommendation.containerRecommendations[0]).filter(it, size(it.target) == 2)
      advice: &web-advice >-
        said.filter(it,
          [quantity(it.uncappedTarget.cpu) * 1000.0].all(m, m > {{ web_cpu }}.0 * 1.15 - 1.0 && m < {{ web_cpu }}.0 * 1.2075 + 11.5)
          && [quantity(it.uncappedTarget.memory) / 1048576.0].all(mi, mi > {{ web_memory }}.0 * 1.15 && mi < {{ web_memory }}.0 * 1.2075 + 11.0))
      made: &web-pods pods.filter(e, e.ok && e.response.metadata.?labels.?app.orValue('') == 'web')
    checks:
      - use: vpa-mode
        with: { manifest: web-off.yaml, workload: web, mode: "Off", usage: { cpu: "{{ web_cpu }}m", memory: "{{ web_memory }}Mi" } }
      - &advised
        title: The VPA web has a recommendation
        that: size(advice) > 0
        wait: 20
        message: >-
          The VPA web has made no recommendation for Pods that use {{ web_cpu }}m and {{ web_memory }}Mi, as those of web did at the start.
          Apply the file again, and undo any change to that Deployment.
        look: &describe kubectl describe vpa web
      - title: TARGET_CPU is the recommended CPU
        actual: answer.TARGET_CPU
        equals: advice[0].uncappedTarget.cpu
        message: That is not the CPU of `target`, for web as it was at the start and with no bounds.
        mistakes:
          - when: means(answer.TARGET_CPU, '{{ web_cpu }}m')
            message: That is the usage. The recommendation rounds it up, and adds a margin.
          - when: means(answer.TARGET_CPU, '{{ max_cpu }}m')
            message: That is the bound of step 2. `uncappedTarget` shows the target without it.
          - when: advice.exists(it, means(answer.TARGET_CPU, it.lowerBound.cpu) || means(answer.TARGET_CPU, it.upperBound.cpu))
            message: That is `lowerBound` or `upperBound`.
          - &throttled
            when: said.exists(it, quantity(it.uncappedTarget.cpu) * 1000.0 < {{ web_cpu }}.0 * 1.15 - 1.0)
            message: >-
              The recommendation has at times been lower, because Pods of web used less, as they do under a low CPU limit.
              If it still is, delete those Pods while the mode is Off, and read it again.
        look: *describe
      - title: TARGET_MEMORY is the recommended memory
        actual: answer.TARGET_MEMORY
        equals: advice[0].uncappedTarget.memory
        message: That is not the memory of `target`, for web as it was at the start and with no bounds. Copy it as it stands, in bytes.
        mistakes:
          - when: means(answer.TARGET_MEMORY, '{{ min_memory }}Mi')
            message: That is the bound of step 2. `uncappedTarget` shows the target without it.
        look: *describe
      - title: POD_CPU is what a Pod of web requested
        actual: answer.POD_CPU
        equals: made[0].response.spec.containers[0].resources.requests.cpu
        message: That is not what the Pods of web requested at the start, and a VPA in the mode Off changes no Pod.
        mistakes:
          - when: >-
              made.exists(e, e.response.metadata.?annotations.?vpaUpdates.hasValue()
                && means(answer.POD_CPU, e.response.spec.containers[0].resources.requests.cpu))
            message: A Pod got that request while the mode was another. Delete it while the mode is Off, and look at the new one.
          - when: means(answer.POD_CPU, advice[0].uncappedTarget.cpu)
            message: That is the recommendation.
        look: &requests kubectl get pods -l app=web -o custom-columns='NAME:.metadata.name,RESOURCES:.spec.containers[0].resources'

  - id: bounds
    manifests:
      - { path: web-bounds.yaml, objects: [VerticalPodAutoscaler/web] }
    files: [bounds.txt]
    evidence:
      statuses: *web-statuses
      answer: { file: { path: bounds.txt, as: key-value } }
    let:
      said: *web-said
      advice: *web-advice
      capped: "said.map(it, it.target).filter(it, alike(it, {'cpu': '{{ max_cpu }}m', 'memory': '{{ min_memory }}Mi'}))"
    checks:
      - use: vpa-mode
        with:
          manifest: web-bounds.yaml
          workload: web
          mode: "Off"
          bounds: &bounds { maxAllowed: { cpu: "{{ max_cpu }}m" }, minAllowed: { memory: "{{ min_memory }}Mi" } }
      - *advised
      - title: The recommendation has followed the bounds
        that: size(capped) > 0
        wait: 20
        message: The target of the VPA web has not been at both of these bounds. Apply the file again, and undo any change to the Deployment web.
        look: *describe
      - title: TARGET_CPU is the target under the bounds
        actual: answer.TARGET_CPU
        equals: capped[0].cpu
        message: That is not the CPU of `target` under these bounds.
        mistakes:
          - when: quantity(answer.TARGET_CPU) > quantity(capped[0].cpu)
            message: That is more than maxAllowed lets it be.
        look: *describe
      - title: TARGET_MEMORY is the target under the bounds
        actual: answer.TARGET_MEMORY
        equals: capped[0].memory
        message: That is not the memory of `target` under these bounds.
        mistakes:
          - when: quantity(answer.TARGET_MEMORY) < quantity(capped[0].memory)
            message: That is less than minAllowed lets it be.
        look: *describe
      - title: UNCAPPED_CPU is the uncapped target
        actual: answer.UNCAPPED_CPU
        equals: advice[0].uncappedTarget.cpu
        message: That is not the CPU of `uncappedTarget`, which ignores your bounds, for web as it was at the start.
        mistakes: [*throttled]
        look: *describe

  - id: initial
    manifests:
      - { path: web-initial.yaml, objects: [VerticalPodAutoscaler/web] }
    files: [initial.txt]
    evidence:
      writes: { history: { resource: verticalpodautoscalers, name: web, verbs: [write, delete] } }
      removals: { history: { resource: pods, subresource: "*", verbs: [create, delete, deletecollection] } }
      changes: { history: { resource: deployments.apps, name: web, subresource: "*", verbs: [write] } }
      pods: *pods
      answer: { file: { path: initial.txt, as: key-value } }
    let:
      made: *web-pods
      in_mode: made.filter(e, at(writes, e).?spec.?updatePolicy.?updateMode.orValue('') == 'Initial')
      rewritten: >-
        in_mode.filter(e, e.response.metadata.?annotations.?vpaUpdates.hasValue()).map(e, e.response.spec.containers[0].resources)
          .filter(it, includes(it, {'requests': {'cpu': '{{ max_cpu }}m', 'memory': '{{ min_memory }}Mi'}, 'limits': {'cpu': '{{ max_cpu * ratio }}m'} }))
      on_its_way: >-
        (removals.filter(e, e.name.startsWith('web-') || e.verb == 'deletecollection') + changes).exists(e, e.ok && !e.dryRun
          && at(writes, e).?spec.?updatePolicy.?updateMode.orValue('') == 'Initial' && !made.exists(pod, pod.n > e.n))
    checks:
      - use: vpa-mode
        with: { manifest: web-initial.yaml, workload: web, mode: Initial, bounds: *bounds, limits: true }
      - title: A Pod of web was replaced under that VPA
        that: size(rewritten) > 0 || on_its_way
        message: &delete-one >-
          No new Pod of web has been sized as this file asks, and the mode Initial replaces none by itself.
          Apply the file if the VPA has changed since, and then delete one Pod of web.
        mistakes:
          - when: size(in_mode) > 0
            message: >-
              Those made in this mode so far came out otherwise. If the next does too, remove any other VPA on web,
              and give its template a request of {{ web_request }}m and a limit of {{ web_request * ratio }}m again.
        look: *requests
      - title: The new Pod was rewritten at admission
        that: size(rewritten) > 0
        wait: 20
        message: *delete-one
        look: *requests
      - title: POD_REQUEST is the new Pod's CPU request
        actual: answer.POD_REQUEST
        equals: rewritten[0].requests.cpu
        message: That is not what a Pod made under this VPA requests.
        mistakes:
          - when: means(answer.POD_REQUEST, '{{ web_request }}m')
            message: That is the template's request, which only an old Pod keeps.
        look: *requests
      - title: POD_LIMIT is the new Pod's CPU limit
        actual: answer.POD_LIMIT
        equals: rewritten[0].limits.cpu
        message: That is not the limit of a Pod made under this VPA.
        mistakes:
          - when: means(answer.POD_LIMIT, '{{ web_request * ratio }}m')
            message: The limit does not stay as it was. Its ratio to the request does.
          - when: means(answer.POD_LIMIT, '{{ max_cpu }}m')
            message: maxAllowed bounds the request, and not the limit.
        look: *requests
      - title: DEPLOYMENT_REQUEST is the request in the Deployment's template
        actual: answer.DEPLOYMENT_REQUEST
        equals: made[0].response.spec.containers[0].resources.requests.cpu
        message: That is not the request that the template began with. A VPA writes to Pods only.
        look: kubectl get deployment web -o jsonpath='{.spec.template.spec.containers[0].resources}'

  - id: budget
    manifests:
      - { path: api-pdb.yaml, objects: [PodDisruptionBudget/api] }
      - { path: api-vpa.yaml, objects: [VerticalPodAutoscaler/api] }
    files: [budget.txt]
    evidence:
      pdb: { file: { path: api-pdb.yaml, as: applied } }
      vpa: { file: { path: api-vpa.yaml, as: applied } }
      evictions: &evictions { history: { resource: pods, subresource: eviction, by: vpa } }
      writes: { history: { resource: poddisruptionbudgets, name: api, verbs: [write, delete] } }
      statuses: { history: { resource: poddisruptionbudgets, name: api, subresource: status, by: controller } }
      budgets_now: &budgets-now { object: { apiVersion: policy/v1, kind: PodDisruptionBudget } }
      vpas_now: &vpas-now { object: { apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler } }
      pods_now: &api-now { object: { apiVersion: v1, kind: Pod, selector: app=api } }
      answer: { file: { path: budget.txt, as: key-value } }
    let:
      strict: "{'spec': {'minAvailable': api_replicas, 'selector': {'matchLabels': {'app': 'api'} } } }"
      held: evictions.filter(e, e.name.startsWith('api-') && e.code == 429 && includes(at(writes, e), strict)).map(e, e.name).distinct()
      allowed: >-
        statuses.filter(e, e.ok && includes(e.response, strict) && e.response.status.expectedPods == api_replicas)
          .map(e, e.response.status.disruptionsAllowed)
      done: size(held) >= api_replicas && size(allowed) > 0
      others: &other-budgets >-
        budgets_now.filter(it, it.metadata.name != 'api' && has(it.spec.selector) && !has(it.spec.selector.matchExpressions)
          && includes({'app': 'api'}, it.spec.selector.?matchLabels.orValue({}))).map(it, it.metadata.name)
      live: &live pods_now.filter(it, !has(it.metadata.deletionTimestamp))
    checks:
      - title: api-pdb.yaml keeps {{ api_replicas }} Pods available
        actual: pdb.spec
        has: { minAvailable: "{{ api_replicas }}" }
      - &selects-api
        title: The budget selects the Pods of api
        that: "alike(pdb.spec.?selector.?matchLabels.orValue({}), {'app': 'api'}) && size(pdb.spec.selector.?matchExpressions.orValue([])) == 0"
        message: "The task asks for `app: api` under spec.selector.matchLabels, and for nothing else in the selector."
      - use: vpa-mode
        with:
          manifest: api-vpa.yaml
          workload: api
          mode: Recreate
          replicas: "{{ api_replicas }}"
          usage: { cpu: "{{ web_cpu - 150 }}m", memory: 250Mi }
      - title: The Pods of api were not resized before the budget could refuse
        that: done || size(live) == api_replicas && !live.exists(it, it.metadata.?annotations.?vpaUpdates.hasValue())
        message: >-
          The budget has not held back all {{ api_replicas }} Pods, and api no longer has {{ api_replicas }} that wait to be resized.
          To get them back, run `kubectl delete vpa api` and `kubectl rollout restart deployment api`.
          Once the new Pods run, apply api-pdb.yaml and then api-vpa.yaml, and leave both for a few seconds.
        mistakes:
          - when: vpas_now.exists(it, it.metadata.name != 'api' && it.spec.targetRef.name == 'api')
            message: Another VPA targets api too. Delete that one first.
          - when: size(live) != api_replicas
            message: If you have scaled api, first scale it back to {{ api_replicas }}.
        look: &api-pods kubectl get pods -l app=api -o custom-columns='NAME:.metadata.name,REQUESTS:.spec.containers[0].resources.requests'
      - title: The budget and the VPA were left to meet
        that: >-
          done || budgets_now.exists(it, it.metadata.name == 'api' && includes(it, strict) && !has(it.spec.selector.matchExpressions))
            && vpas_now.exists(it, it.metadata.name == 'api' && alike(it.spec, vpa.spec))
        message: One of them was changed or deleted before the VPA had tried to evict. Apply api-pdb.yaml and then api-vpa.yaml again.
      - &one-budget
        title: No other budget covers the Pods of api
        that: done || size(others) == 0
        message: The Eviction API gives an error for a Pod that has two budgets. Delete each that is not named api.
        show: { other budgets: others }
        look: kubectl get pdb
      - title: The budget refused the VPA's evictions
        that: done
        wait: 30
        message: The VPA has not tried to evict each Pod of api under this budget. Undo any change to that Deployment.
        look: kubectl describe vpa api
      - title: ALLOWED_DISRUPTIONS is what the budget allowed
        actual: answer.ALLOWED_DISRUPTIONS
        equals: allowed[0]
        message: That is not what the budget allowed while it kept {{ api_replicas }} Pods of {{ api_replicas }}.
        look: kubectl get pdb api
      - title: EVICTED is how many Pods were evicted under it
        actual: answer.EVICTED
        equals: allowed[0] # None were allowed, so none went.
        message: That is not how many went under this budget. The VPA cannot delete a Pod; it can only ask the Eviction API.
        look: kubectl get pods -l app=api

  - id: recreate
    manifests:
      - { path: api-pdb-relaxed.yaml, objects: [PodDisruptionBudget/api] }
    files: [recreate.txt]
    evidence:
      pdb: { file: { path: api-pdb-relaxed.yaml, as: applied } }
      evictions: *evictions
      events: { history: { resource: events, by: vpa } }
      pods: *pods
      budgets_now: *budgets-now
      vpas_now: *vpas-now
      pods_now: *api-now
      answer: { file: { path: recreate.txt, as: key-value } }
    let:
      evicted: evictions.filter(e, e.ok && e.name.startsWith('api-'))
      sized: >-
        pods.filter(e, e.ok && e.name.startsWith('api-') && e.response.metadata.?annotations.?vpaUpdates.hasValue())
          .map(e, e.response.spec.containers[0].resources.?requests.?cpu.orValue('0'))
          .filter(cpu, [quantity(cpu) * 1000.0].all(m, m > {{ web_cpu - 150 }}.0 * 1.15 - 1.0 && m < {{ web_cpu - 150 }}.0 * 1.2075 + 11.5))
      reasons: >-
        events.filter(e, e.ok && e.response.involvedObject.kind == 'Pod' && e.response.involvedObject.name.startsWith('api-'))
          .map(e, e.response.reason)
      done: size(sized) >= api_replicas && size(reasons) > 0
      others: *other-budgets
      live: *live
    checks:
      - title: api-pdb-relaxed.yaml keeps {{ api_kept }} Pods available
        actual: pdb.spec
        has: { minAvailable: "{{ api_kept }}" }
      - *selects-api
      - title: api has the VPA of step 4
        that: >-
          done || vpas_now.exists(it, it.spec.targetRef.name == 'api' && !(it.spec.?updatePolicy.?updateMode.orValue('') in ['Off', 'Initial'])
            && it.spec.?recommenders[?0].?name.orValue('default') == 'default'
            && it.spec.?updatePolicy.?minReplicas.orValue(1) <= api_replicas
            && (!has(it.status) || it.status.?recommendation.?containerRecommendations[?0].orValue({}).?target.?cpu.hasValue()
              && [it.status.recommendation.containerRecommendations[0]].all(said, said.target.cpu == said.uncappedTarget.cpu)))
        message: No VPA is set to evict the Pods of api and give them the CPU that they need. Apply api-vpa.yaml as step 4 asks for it.
        look: kubectl get vpa
      - title: The budget was left relaxed
        that: done || !budgets_now.exists(it, it.metadata.name == 'api' && !alike(it.spec, pdb.spec))
        message: The budget api was changed before every Pod had been replaced. Apply api-pdb-relaxed.yaml again.
        look: kubectl get pdb api
      - *one-budget
      - title: The Pods were left for the VPA to evict
        that: done || size(evicted) > 0 || size(live) == 0 || live.exists(it, !it.metadata.?annotations.?vpaUpdates.hasValue())
        message: &again >-
          The VPA has not evicted and resized the Pods of api as this step expects. It leaves alone a Pod that was sized when it was made.
          To start over, run `kubectl delete vpa api` and `kubectl rollout restart deployment api`.
          Once {{ api_replicas }} new Pods run, apply api-pdb-relaxed.yaml and api-vpa.yaml.
        look: *api-pods
      - title: Every Pod of api has been replaced
        that: done
        wait: 40
        message: *again
        look: *api-pods
      - title: EVICTED is how many Pods the VPA evicted
        actual: answer.EVICTED
        equals: size(sized.slice(0, api_replicas)) # One for each replica, however many a slip has added or saved.
        message: That is not how many it evicts in all, when it is left to resize each Pod of api once.
        mistakes:
          - when: means(answer.EVICTED, size(evicted))
            message: It did evict that many here, but only because Pods were also replaced, or sized, in another way.
          - when: means(answer.EVICTED, 1)
            message: The budget limits how many are down at once. Each new Pod that is Ready frees it again.
        look: &events kubectl get events --field-selector source=vpa-updater
      - title: POD_CPU is what the new Pods request
        actual: answer.POD_CPU
        oneOf: sized
        message: That is not the CPU request that this VPA gave the new Pods of api.
        look: *api-pods
      - title: EVENT is the reason of the event on an evicted Pod
        actual: answer.EVENT
        oneOf: reasons
        message: That is not the reason that the updater gave on the Pod.
        mistakes:
          - when: events.exists(e, e.ok && means(answer.EVENT, e.response.reason))
            message: That event is on the VPA.
        look: *events

  - id: out-of-memory
    files: [out-of-memory.txt]
    evidence:
      statuses: { history: { resource: verticalpodautoscalers, name: worker, subresource: status, by: vpa } }
      pods: { history: { resource: pods, subresource: status, by: nodes } }
      vpas_now: *vpas-now
      deployments_now: &deployments-now { object: { apiVersion: apps/v1, kind: Deployment } }
      answer: { file: { path: out-of-memory.txt, as: key-value } }
    let:
      kills: >-
        pods.filter(e, e.ok && e.name.startsWith('worker-') && e.response.status.?containerStatuses[?0].?lastState.?terminated.hasValue())
          .map(e, e.response.status.containerStatuses[0].lastState.terminated)
      targets: >-
        statuses.filter(e, e.ok && e.response.status.?recommendation.?containerRecommendations[?0].?uncappedTarget.?memory.hasValue())
          .map(e, e.response.status.recommendation.containerRecommendations[0].uncappedTarget.memory)
      # What a kill counts as, in Mi.
      need: "worker_limit > 500 ? double(worker_limit) * 1.2 : double(worker_limit + 100)"
      raised: targets.filter(target, [quantity(target) / 1048576.0].all(mi, mi > need * 1.15 && mi < need * 1.2075 + 11.0))
      done: size(kills) > 0 && size(raised) > 0
      worker: deployments_now.filter(it, it.metadata.name == 'worker')
    checks:
      - { use: load-set, with: { workload: worker, load: "{{ leak }}Mi", annotation: labrun/memory } }
      - title: worker was left to be killed
        that: >-
          done || worker.exists(it, it.spec.replicas > 0 && quantity(it.metadata.?annotations[?'labrun/memory'].orValue(0)) > {{ worker_limit }}.0 * 1048576.0
            && includes(it.spec.template.spec.containers[0], {'resources': {'requests': {'memory': '{{ worker_limit }}Mi'}, 'limits': {'memory': '{{ worker_limit }}Mi'} } }))
        message: >-
          The VPA has not seen the kill that this step is about. That takes a Pod of worker with {{ worker_limit }}Mi as its request and its limit,
          and labrun/memory={{ leak }}Mi left in place for a few seconds.
        mistakes:
          - when: size(worker) == 0
            message: Run `labrun reset 6` to get the Deployment back.
        look: kubectl describe deployment worker
      - title: worker still has its VPA
        that: >-
          done || vpas_now.exists(it, includes(it, {'metadata': {'name': 'worker'}, 'spec': {'targetRef': {'name': 'worker'} } })
            && (!has(it.status) || it.status.?recommendation.?containerRecommendations[?0].?target.?memory.hasValue()))
        message: No VPA named worker recommends memory for the Deployment worker. Apply one in the mode Off, with no resource policy.
        look: &worker kubectl get vpa worker
      - title: The container was killed, and the recommendation rose
        that: done
        wait: 30
        message: >-
          The VPA worker has not reacted to the kill of a container with {{ worker_limit }}Mi.
          If it has resized the Pod, set its mode to Off again, and delete that Pod.
        look: *worker
      - title: BEFORE is the memory target before the kill
        actual: answer.BEFORE
        equals: targets[0]
        message: That is not the memory target that worker had at {{ worker_memory }}Mi. Copy it as it stands, in bytes.
        mistakes:
          - when: targets.exists(target, means(answer.BEFORE, target))
            message: It was read after the load had changed. Set labrun/memory back to {{ worker_memory }}Mi, and in ten seconds the first target is back.
        look: *worker
      - title: REASON is why the container ended
        actual: answer.REASON
        equals: kills[0].reason
        message: That is not the reason under Last State, while the load is {{ leak }}Mi.
        mistakes:
          - when: means(answer.REASON, 'CrashLoopBackOff')
            message: That is why it is waiting after the kill, and not why it ended.
        look: kubectl describe pods -l app=worker
      - title: AFTER is the memory target after the kill
        actual: answer.AFTER
        oneOf: raised
        message: That is not the memory target that worker had after this kill. Copy it as it stands, in bytes.
        mistakes:
          - when: targets.exists(target, means(answer.AFTER, target))
            message: That is its target at another time. Read it when the load has been {{ leak }}Mi for ten seconds.
        look: *worker

  - id: tug-of-war
    manifests:
      - { path: shop-vpa.yaml, objects: [VerticalPodAutoscaler/shop] }
    files: [tug-of-war.txt]
    evidence:
      vpa: { file: { path: shop-vpa.yaml, as: applied } }
      statuses: &shop-statuses { history: { resource: horizontalpodautoscalers, name: shop, subresource: status, by: controller } }
      loads: { history: { resource: deployments.apps, name: shop, verbs: [write], by: "*" } }
      pods: *pods
      vpas_now: *vpas-now
      deployments_now: *deployments-now
      hpas_now: &hpas-now { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
      answer: { file: { path: tug-of-war.txt, as: key-value } }
    let:
      load: &load "{'metadata': {'name': 'shop', 'annotations': {'labrun/total-cpu': '{{ shop_load }}m', 'labrun/cpu': null} } }"
      goal: &goal >-
        {'metadata': {'name': 'shop'},
          'spec': {'minReplicas': 2, 'maxReplicas': shop_max, 'metrics': [{'resource': {'name': 'cpu', 'target': {'averageUtilization': 25} } }]} }
      shrunk: pods.filter(e, e.ok && e.name.startsWith('shop-') && e.response.metadata.?annotations.?vpaUpdates.orValue('').contains('cpu'))
      stuck: >-
        statuses.filter(e, e.ok && includes(e.response, goal)
          && includes(e.response.status, {'currentReplicas': shop_max, 'desiredReplicas': shop_max, 'conditions': [{'type': 'ScalingLimited', 'status': 'True'}]})
          && includes(at(loads, e), load) && shrunk.exists(pod, pod.n < e.n)).map(e, e.response)
      done: size(stuck) > 0
    checks:
      - { use: vpa-mode, with: { manifest: shop-vpa.yaml, workload: shop, mode: Recreate } }
      - title: The VPA has a free hand
        that: size(vpa.spec.?resourcePolicy.?containerPolicies.orValue([])) == 0
        message: The task asks for no resource policy. Leave spec.resourcePolicy out.
      - &left-alone
        title: The VPA shop was left to work
        that: done || vpas_now.exists(it, it.metadata.name == 'shop' && alike(it.spec, vpa.spec))
        message: The VPA was changed or deleted before this step was over. Apply this step's file again.
        look: kubectl get vpa shop -o yaml
      - &as-given
        title: The load and the HPA are the task's
        that: done || deployments_now.exists(it, includes(it, load)) && hpas_now.exists(it, includes(it, goal))
        message: >-
          The Deployment shop needs labrun/total-cpu={{ shop_load }}m as its only CPU load, and the HPA shop 2 to {{ shop_max }} replicas
          and a goal of 25% CPU. Put back what has changed.
        mistakes:
          - when: "!deployments_now.exists(it, it.metadata.name == 'shop') || !hpas_now.exists(it, it.metadata.name == 'shop')"
            message: One of the two is gone. `labrun reset 7` brings it back.
        look: kubectl describe deployment/shop hpa/shop
      - title: The HPA has gone as far as it can
        that: done
        wait: 60
        message: The VPA has not driven the HPA shop to its maximum. Remove any budget or other VPA that covers the Pods of shop.
        look: &hpa kubectl describe hpa shop
      - title: REPLICAS is where the HPA ended
        actual: answer.REPLICAS
        equals: stuck[0].status.desiredReplicas
        message: That is not where shop ended under shop-vpa.yaml.
        mistakes:
          - when: means(answer.REPLICAS, 2)
            message: The load is the same, but utilisation is usage over the request. What has the VPA done to the request?
        look: *hpa
      - title: ScalingLimited is that condition's status and reason
        actual: answer.ScalingLimited
        oneOf: stuck.map(hpa, condition(hpa, 'ScalingLimited')).map(c, c.status + '/' + c.reason)
        message: That is not what shop reported once it had ended there. Write it as status/reason.
        mistakes:
          - when: "!vpas_now.exists(it, it.metadata.name == 'shop' && !has(it.spec.resourcePolicy))"
            message: To see it again, apply shop-vpa.yaml once more.
        look: *hpa

  - id: truce
    manifests:
      - { path: shop-memory.yaml, objects: [VerticalPodAutoscaler/shop] }
    files: [truce.txt]
    evidence:
      vpa: { file: { path: shop-memory.yaml, as: applied } }
      changes: { history: { resource: deployments.apps, name: shop, subresource: "*", verbs: [write] } }
      pods: *pods
      statuses: *shop-statuses
      vpas_now: *vpas-now
      deployments_now: *deployments-now
      hpas_now: *hpas-now
      pods_now: { object: { apiVersion: v1, kind: Pod, selector: app=shop } }
      answer: { file: { path: truce.txt, as: key-value } }
    let:
      load: *load
      goal: *goal
      made: pods.filter(e, e.ok && e.name.startsWith('shop-'))
      fresh: >-
        made.filter(e, e.response.metadata.?annotations.?vpaUpdates.orValue('').contains('memory')
          && !e.response.metadata.annotations.vpaUpdates.contains('cpu')
          && includes(e.response.spec.containers[0], {'resources': {'requests': {'cpu': '{{ shop_request }}m'} } }))
      # The HPA writes only what changes, so the status that stood when a Pod was made counts as well as the later ones.
      rests: >-
        (statuses.filter(e, e.ok && fresh.exists(pod, pod.n < e.n)).map(e, e.response) + fresh.map(pod, at(statuses, pod)))
          .filter(hpa, includes(hpa, {'status': {'currentReplicas': 2, 'desiredReplicas': 2,
            'currentMetrics': [{'resource': {'current': {'averageUtilization': 25, 'averageValue': '{{ shop_load // 2 }}m'} } }]} }))
      done: size(rests) > 0
      live: *live
      # Pods from before the policy that no later change to the Deployment is about to replace.
      old: >-
        made.filter(e, live.exists(it, it.metadata.name == e.name) && !fresh.exists(pod, pod.n == e.n)
          && !changes.exists(change, change.ok && change.n > e.n)).map(e, e.name)
    checks:
      - use: vpa-mode
        with: { manifest: shop-memory.yaml, workload: shop, mode: Recreate, resources: [memory], usage: { memory: 250Mi } }
      - *left-alone
      - *as-given
      - title: The Pods of shop were replaced since
        that: done || size(old) == 0
        message: &restart >-
          Pods keep the requests that they were made with. Replace all those of shop while this VPA is in place,
          with the template's CPU request still at {{ shop_request }}m.
        mistakes: &second-vpa
          - when: vpas_now.exists(it, it.metadata.name != 'shop' && it.spec.targetRef.name == 'shop')
            message: Another VPA targets shop too. Delete that one first.
        show: { Pods to replace: old }
        look: kubectl rollout restart deployment shop
      - title: The VPA has left their CPU alone, and the HPA is at rest
        that: done
        wait: 60
        message: *restart
        mistakes: *second-vpa
        look: &shop-pods kubectl get pods -l app=shop -o custom-columns='NAME:.metadata.name,REQUESTS:.spec.containers[0].resources.requests'
      - title: POD_CPU is what the new Pods request
        actual: answer.POD_CPU
        equals: fresh[0].response.spec.containers[0].resources.requests.cpu
        message: That is not their CPU request. With the VPA out of it, where does a Pod's request come from?
        look: *shop-pods
      - title: REPLICAS is where the HPA came to rest
        actual: answer.REPLICAS
        equals: rests[0].status.desiredReplicas
        message: That is not where shop came to rest once its Pods were replaced.
        look: *hpa
