format: 1
id: vpa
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
      advice: >-
        statuses.filter(e, e.ok && e.response.status.?recommendation.?containerRecommendations.hasValue())
          .map(e, e.response.status.recommendation.containerRecommendations[0])
    checks:
      - { use: vpa-mode, with: { manifest: web-off.yaml, workload: web, mode: "Off" } }
      - title: The VPA web has a recommendation
        that: size(advice) > 0
        wait: 30
        message: The VPA web has no recommendation yet. Its conditions say why.
        look: &describe kubectl describe vpa web
      - title: TARGET_CPU is the recommended CPU
        actual: answer.TARGET_CPU
        equals: advice[0].uncappedTarget.cpu
        message: That is not the CPU of the first `target` that web had.
        mistakes:
          - when: alike(answer.TARGET_CPU, string(web_cpu) + 'm')
            message: That is the usage. The recommendation adds a margin to it.
          - when: alike(answer.TARGET_CPU, advice[0].lowerBound.cpu) || alike(answer.TARGET_CPU, advice[0].upperBound.cpu)
            message: That is one of the bounds.
        look: *describe
      - title: TARGET_MEMORY is the recommended memory
        actual: answer.TARGET_MEMORY
        equals: advice[0].uncappedTarget.memory
        message: That is not the memory of the first `target` that web had. Copy it as it stands, in bytes.
        look: *describe
      - title: POD_CPU is what a Pod of web requested
        actual: answer.POD_CPU
        equals: pods.filter(e, e.ok && e.name.startsWith('web-'))[0].response.spec.containers[0].resources.requests.cpu
        message: That is not what its Pods requested while the mode was Off.
        mistakes:
          - when: alike(answer.POD_CPU, advice[0].uncappedTarget.cpu)
            message: That is the recommendation. Does this mode act on it?
        look: &requests kubectl get pods -l app=web -o custom-columns='NAME:.metadata.name,RESOURCES:.spec.containers[0].resources'

  - id: bounds
    manifests:
      - { path: web-bounds.yaml, objects: [VerticalPodAutoscaler/web] }
    files: [bounds.txt]
    evidence:
      vpa: { file: { path: web-bounds.yaml, as: applied } }
      statuses: *web-statuses
      answer: { file: { path: bounds.txt, as: key-value } }
    let:
      bounds: >-
        {'maxAllowed': {'cpu': string(max_cpu) + 'm'}, 'minAllowed': {'memory': string(min_memory) + 'Mi'} }
      advice: >-
        statuses.filter(e, e.ok && e.response.status.?recommendation.?containerRecommendations.hasValue()
          && e.response.spec.?resourcePolicy.?containerPolicies.orValue([]).exists(it, includes(it, bounds)))
          .map(e, e.response.status.recommendation.containerRecommendations[0])
      last: advice[size(advice) - 1]
    checks:
      - { use: vpa-mode, with: { manifest: web-bounds.yaml, workload: web, mode: "Off" } }
      - &bounded
        title: The container may get at most {{ max_cpu }}m of CPU and at least {{ min_memory }}Mi of memory
        actual: vpa.spec
        has:
          resourcePolicy:
            containerPolicies: [{ maxAllowed: { cpu: "{{ max_cpu }}m" }, minAllowed: { memory: "{{ min_memory }}Mi" } }]
      - &for-app
        title: The policy is for the container app
        that: vpa.spec.resourcePolicy.containerPolicies.all(it, it.containerName in ['app', '*'])
        message: containerName is the name of the container, `app`, or "*" for all. A policy for any other name does nothing.
      - title: The recommendation has followed the bounds
        that: size(advice) > 0
        wait: 30
        message: The VPA web has made no recommendation under these bounds yet.
        look: *describe
      - title: TARGET_CPU is the target under the bounds
        actual: answer.TARGET_CPU
        equals: last.target.cpu
        message: That is not the CPU of `target`.
        mistakes:
          - when: alike(answer.TARGET_CPU, last.uncappedTarget.cpu)
            message: That is more than maxAllowed lets it be.
        look: *describe
      - title: TARGET_MEMORY is the target under the bounds
        actual: answer.TARGET_MEMORY
        equals: last.target.memory
        message: That is not the memory of `target`.
        mistakes:
          - when: alike(answer.TARGET_MEMORY, last.uncappedTarget.memory)
            message: That is less than minAllowed lets it be.
        look: *describe
      - title: UNCAPPED_CPU is the uncapped target
        actual: answer.UNCAPPED_CPU
        equals: last.uncappedTarget.cpu
        message: That is not the CPU of `uncappedTarget`, which ignores your bounds.
        look: *describe

  - id: initial
    manifests:
      - { path: web-initial.yaml, objects: [VerticalPodAutoscaler/web] }
    files: [initial.txt]
    evidence:
      vpa: { file: { path: web-initial.yaml, as: applied } }
      writes: { history: { resource: verticalpodautoscalers, name: web, verbs: [write] } }
      deletions: { history: { resource: pods, verbs: [delete, deletecollection] } }
      pods: *pods
      deployments: { history: { resource: deployments.apps, name: web, subresource: status, by: controller } }
      answer: { file: { path: initial.txt, as: key-value } }
    let:
      switched: writes.filter(e, e.ok && e.response.spec.?updatePolicy.?updateMode.orValue('') == 'Initial').map(e, e.n)
      rewritten: >-
        pods.filter(e, e.ok && e.name.startsWith('web-') && e.response.metadata.?annotations.?vpaUpdates.hasValue()
          && switched.exists(n, n < e.n)).map(e, e.response.spec.containers[0].resources)
      new: rewritten[size(rewritten) - 1]
    checks:
      - { use: vpa-mode, with: { manifest: web-initial.yaml, workload: web, mode: Initial } }
      - *bounded
      - *for-app
      - title: A Pod of web was replaced in that mode
        that: size(rewritten) > 0 || deletions.exists(e, e.ok && !e.dryRun && switched.exists(n, n < e.n))
        message: You have deleted no Pod since the mode became Initial, and this mode replaces none by itself.
        look: *requests
      - title: The new Pod was rewritten at admission
        that: size(rewritten) > 0
        wait: 30
        message: No Pod of web has been made since the mode became Initial. Delete one of its Pods.
        look: *requests
      - title: POD_REQUEST is the new Pod's CPU request
        actual: answer.POD_REQUEST
        equals: new.requests.cpu
        message: That is not what the new Pod requests.
        mistakes:
          - when: alike(answer.POD_REQUEST, string(web_request) + 'm')
            message: That is what the old Pod still requests.
        look: *requests
      - title: POD_LIMIT is the new Pod's CPU limit
        actual: answer.POD_LIMIT
        equals: new.limits.cpu
        message: That is not the new Pod's limit.
        mistakes:
          - when: alike(answer.POD_LIMIT, string(web_request * ratio) + 'm')
            message: The limit does not stay as it was. Its ratio to the request does.
          - when: alike(answer.POD_LIMIT, string(max_cpu) + 'm')
            message: maxAllowed bounds the request, and not the limit.
        look: *requests
      - title: DEPLOYMENT_REQUEST is the request in the Deployment's template
        actual: answer.DEPLOYMENT_REQUEST
        equals: deployments.filter(e, e.ok).reverse()[0].response.spec.template.spec.containers[0].resources.requests.cpu
        message: That is not what the template says. A VPA writes to Pods only.
        look: kubectl get deployment web -o jsonpath='{.spec.template.spec.containers[0].resources}'

  - id: budget
    manifests:
      - { path: api-pdb.yaml, objects: [PodDisruptionBudget/api] }
      - { path: api-vpa.yaml, objects: [VerticalPodAutoscaler/api] }
    files: [budget.txt]
    evidence:
      pdb: { file: { path: api-pdb.yaml, as: applied } }
      evictions: &evictions { history: { resource: pods, subresource: eviction, by: vpa } }
      budgets: { history: { resource: poddisruptionbudgets, name: api, subresource: status, by: controller } }
      answer: { file: { path: budget.txt, as: key-value } }
    let:
      tried: evictions.filter(e, e.name.startsWith('api-'))
      refused: tried.filter(e, e.code == 429)
      strict: budgets.filter(e, e.ok && alike(e.response.spec.?minAvailable.orValue(0), api_replicas))
    checks:
      - title: api-pdb.yaml keeps {{ api_replicas }} Pods of api available
        actual: pdb.spec
        has: { minAvailable: "{{ api_replicas }}", selector: { matchLabels: { app: api } } }
      - { use: vpa-mode, with: { manifest: api-vpa.yaml, workload: api, mode: Recreate } }
      - title: The VPA tried to evict a Pod of api
        that: size(tried) > 0 && size(strict) > 0
        wait: 30
        message: The history has no such attempt under this budget. The VPA's conditions may say why.
        look: kubectl describe vpa api
      - title: The budget was there first
        that: size(refused) > 0 && tried[0].n == refused[0].n
        message: The VPA evicted a Pod before this budget could refuse. Run `labrun reset 4`, and apply the budget first.
      - title: ALLOWED_DISRUPTIONS is what the budget allowed
        actual: answer.ALLOWED_DISRUPTIONS
        equals: strict[0].response.status.disruptionsAllowed
        message: That is not what the budget allowed while it kept all {{ api_replicas }}.
        look: kubectl get pdb api
      - title: EVICTED is how many Pods were evicted under it
        actual: answer.EVICTED
        equals: size(tried.filter(e, e.ok && alike(at(budgets, e).?spec.?minAvailable.orValue(0), api_replicas) && e.n < refused[0].n))
        message: That is not how many went. The VPA cannot delete a Pod; it can only ask the Eviction API.
        look: &api-pods kubectl get pods -l app=api -o custom-columns='NAME:.metadata.name,REQUESTS:.spec.containers[0].resources.requests'

  - id: recreate
    manifests:
      - { path: api-pdb-relaxed.yaml, objects: [PodDisruptionBudget/api] }
    files: [recreate.txt]
    evidence:
      pdb: { file: { path: api-pdb-relaxed.yaml, as: applied } }
      vpas: { history: { resource: verticalpodautoscalers, name: api, verbs: [write] } }
      evictions: *evictions
      events: { history: { resource: events, by: vpa } }
      pods: *pods
      answer: { file: { path: recreate.txt, as: key-value } }
    let:
      made: pods.filter(e, e.ok && e.name.startsWith('api-'))
      first: made.filter(e, e.n < vpas[0].n).map(e, e.name)
      sized: made.filter(e, e.response.metadata.?annotations.?vpaUpdates.hasValue()).map(e, e.response.spec.containers[0])
      said: events.filter(e, e.ok && e.response.involvedObject.name.startsWith('api-')).map(e, e.response.reason)
    checks:
      - title: api-pdb-relaxed.yaml keeps {{ api_kept }} Pods of api available
        actual: pdb.spec
        has: { minAvailable: "{{ api_kept }}", selector: { matchLabels: { app: api } } }
      - title: api has its VPA
        that: size(vpas) > 0
        message: This step uses the VPA of step 4. Do that step first.
      - title: Every Pod of api has been replaced
        that: size(sized) >= api_replicas && size(said) > 0
        wait: 40
        message: Some Pod of api still has the Deployment's requests.
        look: *api-pods
      - title: EVICTED is how many Pods the VPA evicted
        actual: answer.EVICTED
        equals: size(first.filter(name, evictions.exists(e, e.ok && e.name == name)))
        message: That is not how many it evicted in all.
        mistakes:
          - when: answer.EVICTED == '1'
            message: The budget limits how many are down at once. Each new Pod that is Ready frees it again.
        look: &events kubectl get events --field-selector source=vpa-updater
      - title: POD_CPU is what the new Pods request
        actual: answer.POD_CPU
        oneOf: sized.map(container, container.resources.requests.cpu)
        message: That is not the CPU request of the new Pods of api.
        look: *api-pods
      - title: EVENT is the reason of the event on an evicted Pod
        actual: answer.EVENT
        oneOf: said
        message: That is not the reason that the updater gave on the Pod.
        mistakes:
          - when: events.exists(e, e.ok && e.response.reason == answer.EVENT)
            message: That event is on the VPA.
        look: *events

  - id: out-of-memory
    files: [out-of-memory.txt]
    evidence:
      statuses: { history: { resource: verticalpodautoscalers, name: worker, subresource: status, by: vpa } }
      pods: { history: { resource: pods, subresource: status, by: nodes } }
      answer: { file: { path: out-of-memory.txt, as: key-value } }
    let:
      kills: >-
        pods.filter(e, e.ok && e.name.startsWith('worker-') && e.response.status.containerStatuses[0].?lastState.?terminated.hasValue())
          .map(e, e.response.status.containerStatuses[0].lastState.terminated)
      targets: >-
        statuses.filter(e, e.ok && e.response.status.?recommendation.?containerRecommendations.hasValue())
          .map(e, e.response.status.recommendation.containerRecommendations[0].target.memory)
      # Usage stops at the limit, so only a kill can take the target this far past it.
      raised: targets.filter(target, quantity(target) > 1.3 * quantity(string(worker_limit) + 'Mi'))
    checks:
      - { use: load-set, with: { workload: worker, load: "{{ leak }}Mi", annotation: labrun/memory } }
      - title: The container was killed, and the recommendation rose
        that: size(kills) > 0 && size(raised) > 0
        wait: 30
        message: The VPA worker has not yet reacted to a kill. Leave the load at {{ leak }}Mi until it has.
        look: &worker kubectl get vpa worker
      - title: BEFORE is the memory target before the kill
        actual: answer.BEFORE
        equals: targets[0]
        message: That is not the memory target that worker had at first.
        mistakes:
          - when: raised.exists(target, alike(target, answer.BEFORE))
            message: It was read after the kill. Set labrun/memory back to {{ worker_memory }}Mi, and in ten seconds the first target is back.
        look: *worker
      - title: REASON is why the container ended
        actual: answer.REASON
        equals: kills[0].reason
        message: That is not the reason under the container's Last State.
        mistakes:
          - when: answer.REASON == 'CrashLoopBackOff'
            message: That is why it is waiting now, and not why it ended.
        look: kubectl describe pods -l app=worker
      - title: AFTER is the memory target after the kill
        actual: answer.AFTER
        oneOf: raised
        message: That is not the memory target that worker had after the kill.
        mistakes:
          - when: targets.exists(target, alike(target, answer.AFTER))
            message: It was read too early. Read it again.
        look: *worker

  - id: tug-of-war
    manifests:
      - { path: shop-vpa.yaml, objects: [VerticalPodAutoscaler/shop] }
    files: [tug-of-war.txt]
    evidence:
      vpa: { file: { path: shop-vpa.yaml, as: applied } }
      statuses: &shop-statuses { history: { resource: horizontalpodautoscalers, name: shop, subresource: status, by: controller } }
      answer: { file: { path: tug-of-war.txt, as: key-value } }
    let:
      stuck: >-
        statuses.filter(e, e.ok).map(e, e.response).filter(hpa,
          hpa.status.?currentReplicas.orValue(0) == hpa.spec.maxReplicas && hpa.status.desiredReplicas == hpa.spec.maxReplicas
          && condition(hpa, 'ScalingLimited').status == 'True')
    checks:
      - { use: vpa-mode, with: { manifest: shop-vpa.yaml, workload: shop, mode: Recreate } }
      - title: The VPA has a free hand
        actual: vpa.spec
        has: { resourcePolicy: null }
      - title: The HPA has gone as far as it can
        that: size(stuck) > 0
        wait: 60
        message: The HPA shop is still on its way.
        look: &hpa kubectl describe hpa shop
      - title: REPLICAS is where the HPA ended
        actual: answer.REPLICAS
        equals: stuck[0].status.desiredReplicas
        message: That is not where shop ended.
        mistakes:
          - when: answer.REPLICAS == '2'
            message: The load is the same, but utilisation is usage over the request. What has the VPA done to the request?
        look: *hpa
      - title: ScalingLimited is that condition's status and reason
        actual: answer.ScalingLimited
        oneOf: stuck.map(hpa, condition(hpa, 'ScalingLimited')).map(c, c.status + '/' + c.reason)
        message: That is not what shop reported once it had ended there. Write it as status/reason.
        look: *hpa

  - id: truce
    manifests:
      - { path: shop-memory.yaml, objects: [VerticalPodAutoscaler/shop] }
    files: [truce.txt]
    evidence:
      vpa: { file: { path: shop-memory.yaml, as: applied } }
      restarts: { history: { resource: deployments.apps, name: shop, verbs: [write] } }
      deletions: { history: { resource: pods, verbs: [delete, deletecollection] } }
      writes: { history: { resource: verticalpodautoscalers, name: shop, verbs: [write] } }
      pods: *pods
      statuses: *shop-statuses
      answer: { file: { path: truce.txt, as: key-value } }
    let:
      narrowed: writes.filter(e, e.ok && has(e.response.spec.resourcePolicy)).map(e, e.n)
      fresh: >-
        pods.filter(e, e.ok && e.name.startsWith('shop-') && narrowed.exists(n, n < e.n)
          && !e.response.metadata.?annotations.?vpaUpdates.orValue('').contains('cpu'))
          .map(e, {'n': e.n, 'cpu': e.response.spec.containers[0].resources.requests.cpu})
      # At rest, the controller is at its goal of 25%, and all the Pods that share the load have the new request.
      rests: >-
        statuses.filter(e, e.ok && fresh.exists(pod, pod.n < e.n)).map(e, e.response.status).filter(s,
          s.?currentReplicas.orValue(0) == s.desiredReplicas
          && s.?currentMetrics[?0].?resource.?current.?averageUtilization.orValue(0) == 25
          && [quantity(s.currentMetrics[0].resource.current.averageValue) * 1000.0].all(usage,
            math.abs(usage * double(s.desiredReplicas) - double(shop_load)) < 5.0
            && fresh.exists(pod, math.abs(quantity(pod.cpu) * 250.0 - usage) < 1.0)))
    checks:
      - { use: vpa-mode, with: { manifest: shop-memory.yaml, workload: shop, mode: Recreate } }
      - title: The VPA controls memory alone
        actual: vpa.spec.resourcePolicy.containerPolicies[0].controlledResources
        is: [memory]
      - *for-app
      - title: The Pods of shop were replaced since
        that: (restarts + deletions).exists(e, e.ok && !e.dryRun && narrowed.exists(n, n < e.n))
        message: Pods keep the requests that they were made with, and the VPA has no reason to evict these.
        look: kubectl rollout restart deployment shop
      - title: The VPA has left their CPU alone, and the HPA is at rest
        that: size(rests) > 0
        wait: 60
        message: Some Pod of shop still has a CPU request from the VPA, or the HPA is not back at its goal of 25%. Restart shop after you have applied the policy.
        look: &shop-pods kubectl get pods -l app=shop -o custom-columns='NAME:.metadata.name,REQUESTS:.spec.containers[0].resources.requests'
      - title: POD_CPU is what the new Pods request
        actual: answer.POD_CPU
        oneOf: fresh.map(pod, pod.cpu)
        message: That is not their CPU request. With the VPA out of it, where does a Pod's request come from?
        look: *shop-pods
      - title: REPLICAS is where the HPA came to rest
        actual: answer.REPLICAS
        equals: rests[size(rests) - 1].desiredReplicas
        message: That is not where shop came to rest.
        look: *hpa
