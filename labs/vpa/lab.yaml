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
  bounds: { cel: "{'maxAllowed': {'cpu': string(max_cpu) + 'm'}, 'minAllowed': {'memory': string(min_memory) + 'Mi'}}" }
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
steps:
  - id: recommend
    evidence:
      statuses: &web-statuses { history: { write: verticalpodautoscalers/web/status, by: vpa } }
      made: &web-pods { history: { create: pods/web-*, by: controller } }
    let:
      said: &said >-
        statuses.map(e, e.response).filter(it, it.spec.targetRef.name == 'web')
          .map(it, it.status.?recommendation.?containerRecommendations.orValue([])).flatten().filter(it, size(it.target) == 2)
      advice: &advice >-
        said.filter(it,
          [quantity(it.uncappedTarget.cpu) * 1000.0].all(m, m > {{ web_cpu }}.0 * 1.15 - 1.0 && m < {{ web_cpu }}.0 * 1.2075 + 11.5)
          && [quantity(it.uncappedTarget.memory) / 1048576.0].all(mi, mi > {{ web_memory }}.0 * 1.15 && mi < {{ web_memory }}.0 * 1.2075 + 11.0))
    checks:
      - use: vpa-mode
        with: { manifest: web-off.yaml, workload: web, mode: "Off", usage: { cpu: "{{ web_cpu }}m", memory: "{{ web_memory }}Mi" } }
      - &advised
        title: The VPA has a recommendation
        that: size(advice) > 0
        wait: 20
        message: The VPA has no advice for Pods that use {{ web_cpu }}m and {{ web_memory }}Mi. Apply the file again, and undo any change to web.
        look: kubectl describe vpa web
    answers:
      recommend.txt:
        TARGET_CPU:
          quantity: advice[0].uncappedTarget.cpu
          wrong:
            "{{ web_cpu }}m": That is the usage. The recommendation rounds it up, and adds a margin.
            "{{ max_cpu }}m": &bound That is the bound of step 2. `uncappedTarget` shows the target without it.
          mistakes:
            - { when: "advice.exists(a, means(it, a.lowerBound.cpu) || means(it, a.upperBound.cpu))", message: That is `lowerBound` or `upperBound`. }
            - &throttled
              when: said.exists(s, quantity(s.uncappedTarget.cpu) * 1000.0 < {{ web_cpu }}.0 * 1.15 - 1.0)
              message: A low CPU limit lowers usage, and so the advice. Delete such Pods while the mode is Off, and read it again.
        TARGET_MEMORY: { quantity: "advice[0].uncappedTarget.memory", wrong: { "{{ min_memory }}Mi": *bound } }
        POD_CPU:
          quantity: &first made[0].response.spec.containers[0].resources.requests.cpu
          message: That is not what the Pods requested at the start, and the mode Off changes no Pod.
          mistakes:
            - when: >-
                made.map(e, e.response).exists(pod, pod.metadata.?annotations.?vpaUpdates.hasValue()
                  && means(it, pod.spec.containers[0].resources.requests.cpu))
              message: A Pod got that in another mode. Delete it while the mode is Off, and look at the new one.
            - { when: "means(it, advice[0].uncappedTarget.cpu)", message: That is the recommendation. }

  - id: bounds
    evidence: { statuses: *web-statuses }
    let:
      said: *said
      advice: *advice
      capped: "said.map(it, it.target).filter(it, alike(it, {'cpu': '{{ max_cpu }}m', 'memory': '{{ min_memory }}Mi'}))"
    checks:
      - { use: vpa-mode, with: { manifest: web-bounds.yaml, workload: web, mode: "Off", bounds: "{{ bounds }}" } }
      - *advised
      - title: It has followed the bounds
        that: size(capped) > 0
        wait: 20
        message: The target has not been at both bounds. Apply the file again, and undo any change to web.
    answers:
      bounds.txt:
        TARGET_CPU:
          quantity: capped[0].cpu
          mistakes: [{ when: "quantity(it) > quantity(capped[0].cpu)", message: That is more than maxAllowed. }]
        TARGET_MEMORY:
          quantity: capped[0].memory
          mistakes: [{ when: "quantity(it) < quantity(capped[0].memory)", message: That is less than minAllowed. }]
        UNCAPPED_CPU: { quantity: "advice[0].uncappedTarget.cpu", message: "`uncappedTarget` ignores your bounds.", mistakes: [*throttled] }

  - id: initial
    evidence:
      writes: { history: { resource: verticalpodautoscalers, name: web, verbs: [write, delete] } }
      removals: { history: { resource: pods, subresource: "*", verbs: [create, delete, deletecollection], ok: true } }
      changes: { history: { write: deploy/web/* } }
      made: *web-pods
    let:
      initial: "{'spec': {'updatePolicy': {'updateMode': 'Initial'} } }"
      on_its_way: >-
        (removals.filter(e, e.name.startsWith('web-') || e.verb == 'deletecollection') + changes)
          .exists(e, includes(at(writes, e), initial) && !made.exists(pod, pod.n > e.n))
    checks:
      - { use: vpa-mode, with: { manifest: web-initial.yaml, workload: web, mode: Initial, bounds: "{{ bounds }}" } }
      - happened:
          create: pods/web-*
          by: controller
          where: >-
            has(it.metadata.annotations.vpaUpdates) && includes(at(writes, e), initial) && includes(it.spec.containers[0].resources,
              {'requests': {'cpu': '{{ max_cpu }}m', 'memory': '{{ min_memory }}Mi'}, 'limits': {'cpu': '{{ max_cpu * ratio }}m'} })
        as: sized
        message: No new Pod of web has been sized as this file asks, and the mode Initial replaces none by itself.
        obstacles:
          - when: "!on_its_way && made.exists(e, includes(at(writes, e), initial))"
            message: >-
              Those made so far came out otherwise. Remove any other VPA on web, give its template a request of {{ web_request }}m
              and a limit of {{ web_request * ratio }}m, apply the file, and delete one Pod.
          - { when: "!on_its_way", message: "Apply the file, and delete one Pod." }
    answers:
      initial.txt:
        POD_REQUEST:
          quantity: sized.spec.containers[0].resources.requests.cpu
          look: &web-pods kubectl describe pods -l app=web
          wrong: { "{{ web_request }}m": "That is the template's request, which only an old Pod keeps." }
        POD_LIMIT:
          quantity: sized.spec.containers[0].resources.limits.cpu
          look: *web-pods
          wrong:
            "{{ web_request * ratio }}m": The limit does not stay as it was. Its ratio to the request does.
            "{{ max_cpu }}m": maxAllowed bounds the request, and not the limit.
        DEPLOYMENT_REQUEST: { quantity: *first, message: A VPA writes to Pods only., look: kubectl describe deployment web }

  - id: budget
    manifests: { api-pdb.yaml: PodDisruptionBudget/api, api-vpa.yaml: VerticalPodAutoscaler/api }
    evidence:
      vpa: { file: { path: api-vpa.yaml, as: applied } }
      evictions: { history: { resource: pods, name: api-*, subresource: eviction, by: vpa } }
      writes: { history: { resource: poddisruptionbudgets, name: api, verbs: [write, delete] } }
      statuses: { history: { write: pdb/api/status, by: controller } }
      budgets: { object: pdb }
      vpas: &vpas { object: { apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler } }
      pods: &api-pods { object: { kind: Pod, selector: app=api } }
    let:
      strict: "{'spec': {'minAvailable': api_replicas, 'selector': {'matchLabels': {'app': 'api'} } } }"
      held: evictions.filter(e, e.code == 429 && includes(at(writes, e), strict)).map(e, e.name).distinct()
      counted: statuses.map(e, e.response).filter(it, includes(it, strict) && it.status.expectedPods == api_replicas)
      live: &live pods.filter(it, !has(it.metadata.deletionTimestamp))
      unsized: &unsized live.filter(it, !it.metadata.?annotations.?vpaUpdates.hasValue())
    checks:
      - manifest: api-pdb.yaml
        has: { spec: { minAvailable: "{{ api_replicas }}", selector: &api { matchLabels: { only: { app: api } }, matchExpressions: null } } }
      - use: vpa-mode
        with: { manifest: api-vpa.yaml, workload: api, replicas: "{{ api_replicas }}", usage: { cpu: "{{ web_cpu - 150 }}m", memory: 250Mi } }
      - title: The budget refused the VPA's evictions
        that: size(held) >= api_replicas && size(counted) > 0
        wait: 30
        message: The budget has not held back the VPA from each Pod of api.
        obstacles:
          - when: vpas.exists(it, it.metadata.name != 'api' && it.spec.targetRef.name == 'api') && unsized != live
            message: Another VPA targets api too. Delete that one first.
          - when: size(live) != api_replicas || unsized != live
            message: &again >-
              A Pod that was sized when it was made is left alone. To start over, run `kubectl delete vpa api` and
              `kubectl rollout restart deployment api`. Once exactly {{ api_replicas }} new Pods run, apply this step's budget and then api-vpa.yaml.
          - when: >-
              !budgets.exists(it, it.metadata.name == 'api' && includes(it, strict) && !has(it.spec.selector.matchExpressions))
              || !vpas.exists(it, it.metadata.name == 'api' && alike(it.spec, vpa.spec))
            message: One of them was changed or deleted too soon. Apply both files again, in order.
          - &second-budget
            when: >-
              budgets.exists(it, it.metadata.name != 'api' && has(it.spec.selector) && !has(it.spec.selector.matchExpressions)
                && includes({'app': 'api'}, it.spec.selector.?matchLabels.orValue({})))
            message: A Pod with two budgets cannot be evicted. Delete each that is not named api.
        look: &api-look kubectl get pdb,vpa,pods
    answers:
      budget.txt:
        ALLOWED_DISRUPTIONS: { number: &none "counted[0].status.disruptionsAllowed" }
        EVICTED: { number: *none, message: The VPA cannot delete a Pod; it can only ask the Eviction API. }

  - id: recreate
    manifests: { api-pdb-relaxed.yaml: PodDisruptionBudget/api }
    evidence:
      made: { history: { create: pods/api-*, by: controller } }
      evicted: { history: { create: pods/api-*/eviction, by: vpa } }
      events: { history: { write: events, by: vpa } }
      budgets: { object: pdb }
      vpas: *vpas
      pods: *api-pods
    let:
      sized: >-
        made.map(e, e.response).filter(it, it.metadata.?annotations.?vpaUpdates.hasValue())
          .map(it, it.spec.containers[0].resources.?requests.?cpu.orValue('0'))
          .filter(cpu, [quantity(cpu) * 1000.0].all(m, m > {{ web_cpu - 150 }}.0 * 1.15 - 1.0 && m < {{ web_cpu - 150 }}.0 * 1.2075 + 11.5))
      reasons: events.map(e, e.response).filter(it, it.involvedObject.kind == 'Pod' && it.involvedObject.name.startsWith('api-')).map(it, it.reason)
      live: *live
      unsized: *unsized
    checks:
      - { manifest: api-pdb-relaxed.yaml, as: pdb, has: { spec: { minAvailable: "{{ api_kept }}", selector: *api } } }
      - title: Every Pod of api has been replaced
        that: size(sized) >= api_replicas && size(reasons) > 0
        wait: 40
        message: The VPA has not evicted and resized each Pod of api.
        obstacles:
          - when: >-
              !vpas.exists(it, it.spec.targetRef.name == 'api' && !(it.spec.?updatePolicy.?updateMode.orValue('') in ['Off', 'Initial'])
                && it.spec.?recommenders[?0].?name.orValue('default') == 'default'
                && it.spec.?updatePolicy.?minReplicas.orValue(1) <= api_replicas
                && (!has(it.status) || it.status.?recommendation.?containerRecommendations.orValue([])
                  .exists(said, has(said.target.cpu) && said.target.cpu == said.uncappedTarget.cpu)))
            message: No VPA is set to do that. Apply api-vpa.yaml as step 4 asks for it.
          - when: budgets.exists(it, it.metadata.name == 'api' && !alike(it.spec, pdb.spec))
            message: The budget was changed too soon. Apply the file again.
          - *second-budget
          - { when: "evicted == [] && live != [] && unsized == []", message: *again }
        mistakes: [{ message: *again }]
        look: *api-look
    answers:
      recreate.txt:
        EVICTED:
          number: size(sized.slice(0, api_replicas)) # One for each replica, whatever a slip has added or saved.
          wrong: { 1: The budget limits how many are down at once. Each new Pod that is Ready frees it again. }
          mistakes:
            - { when: "means(it, size(evicted))", message: "It did evict that many, but only as Pods were also replaced in another way." }
        POD_CPU: { quantity: sized, look: kubectl describe pods -l app=api }
        EVENT:
          text: reasons
          mistakes: [{ when: "events.exists(e, means(it, e.response.reason))", message: That event is on the VPA. }]

  - id: out-of-memory
    evidence:
      statuses: { history: { write: verticalpodautoscalers/worker/status, by: vpa } }
      pods: { history: { write: pods/worker-*/status, by: nodes } }
      vpas: *vpas
      deployments: { object: Deployment }
    let:
      kills: pods.map(e, e.response.status.?containerStatuses[?0].?lastState.?terminated.?reason.orValue('')).filter(it, it != '')
      targets: >-
        statuses.map(e, e.response.status.?recommendation.?containerRecommendations[?0].?uncappedTarget.?memory.orValue(''))
          .filter(it, it != '')
      need: "worker_limit > 500 ? double(worker_limit) * 1.2 : double(worker_limit + 100)" # What a kill counts as, in Mi.
      raised: targets.filter(it, [quantity(it) / 1048576.0].all(mi, mi > need * 1.15 && mi < need * 1.2075 + 11.0))
      worker: deployments.filter(it, it.metadata.name == 'worker')
      memory: "{'memory': '{{ worker_limit }}Mi'}"
    checks:
      - { use: load-set, with: { workload: worker, load: "{{ leak }}Mi", annotation: labrun/memory } }
      - title: The kill raised the recommendation
        that: size(kills) > 0 && size(raised) > 0
        wait: 30
        message: The VPA has not seen the kill of a container with {{ worker_limit }}Mi as its request and its limit.
        obstacles:
          - { when: "worker == []", message: Run `labrun reset 6` to get the Deployment back. }
          - when: >-
              worker[0].spec.replicas == 0 || quantity(worker[0].metadata.?annotations[?'labrun/memory'].orValue(0)) <= quantity(memory.memory)
              || !includes(worker[0].spec.template.spec.containers[0].resources, {'requests': memory, 'limits': memory})
            message: That takes such a Pod, and labrun/memory={{ leak }}Mi for a few seconds.
          - when: >-
              !vpas.exists(it, it.metadata.name == 'worker' && it.spec.targetRef.name == 'worker'
                && (!has(it.status) || it.status.?recommendation.?containerRecommendations[?0].?target.?memory.hasValue()))
            message: Apply a VPA named worker in the mode Off, with no resource policy.
        mistakes: [{ message: "If it has resized the Pod, set its mode to Off again, and delete that Pod." }]
        look: kubectl describe deployment,vpa worker
    answers:
      out-of-memory.txt:
        BEFORE:
          quantity: targets[0]
          mistakes:
            - when: &seen targets.exists(target, means(it, target))
              message: It was read too late. Set labrun/memory back to {{ worker_memory }}Mi, and read it after ten seconds.
        REASON:
          text: kills[0]
          wrong: { CrashLoopBackOff: "That is why it is waiting after the kill, and not why it ended." }
          look: kubectl describe pods -l app=worker
        AFTER:
          quantity: raised
          mistakes:
            - { when: *seen, message: "That is its target at another time. Read it after ten seconds at {{ leak }}Mi." }

  - id: tug-of-war
    manifests: { shop-vpa.yaml: VerticalPodAutoscaler/shop }
    evidence:
      loads: { history: { write: deploy/shop, by: "*" } }
      made: &shop-pods { history: { create: pods/shop-*, by: controller } }
      vpas: *vpas
      deployments: { object: Deployment }
      hpas: { object: hpa }
    let:
      load: &load "{'metadata': {'name': 'shop', 'annotations': {'labrun/total-cpu': '{{ shop_load }}m', 'labrun/cpu': null} } }"
      goal: &goal >-
        {'metadata': {'name': 'shop'},
          'spec': {'minReplicas': 2, 'maxReplicas': shop_max, 'metrics': [{'resource': {'name': 'cpu', 'target': {'averageUtilization': 25} } }]} }
      shrunk: made.filter(e, e.response.metadata.?annotations.?vpaUpdates.orValue('').contains('cpu'))
    checks:
      - { use: vpa-mode, with: { manifest: shop-vpa.yaml, workload: shop } }
      - { manifest: shop-vpa.yaml, as: vpa, has: { spec: { resourcePolicy: { containerPolicies: null } } } }
      - happened:
          write: hpa/shop/status
          by: controller
          where: >-
            it.status.currentReplicas == shop_max && it.status.desiredReplicas == shop_max && condition(it, 'ScalingLimited').status == 'True'
            && includes(it, goal) && includes(at(loads, e), load) && shrunk[0].n < e.n
        as: stuck
        wait: 60
        message: The VPA has not driven the HPA to its maximum.
        obstacles:
          - &changed
            when: "!vpas.exists(it, it.metadata.name == 'shop' && alike(it.spec, vpa.spec))"
            message: The VPA was changed or deleted too soon. Apply this step's file again.
          - &as-given
            when: "!deployments.exists(it, includes(it, load)) || !hpas.exists(it, includes(it, goal))"
            message: >-
              shop needs labrun/total-cpu={{ shop_load }}m as its only CPU load, and its HPA 2 to {{ shop_max }} replicas at 25% CPU.
              Put that back. `labrun reset 7` does so too.
        mistakes: [{ message: Remove any budget or other VPA that covers the Pods of shop. }]
    answers:
      tug-of-war.txt:
        REPLICAS:
          number: stuck.status.desiredReplicas
          wrong: { 2: "The load is the same, but utilisation is usage over the request. What has the VPA done to the request?" }
          look: &hpa kubectl describe hpa shop
        ScalingLimited:
          condition: condition(stuck, 'ScalingLimited')
          message: That is not what the HPA said there. To see it again, apply shop-vpa.yaml.
          look: *hpa

  - id: truce
    manifests: { shop-memory.yaml: VerticalPodAutoscaler/shop }
    evidence:
      vpa: { file: { path: shop-memory.yaml, as: applied } }
      changes: { history: { write: deploy/shop/* } }
      statuses: { history: { write: hpa/shop/status, by: controller } }
      made: *shop-pods
      vpas: *vpas
      deployments: { object: Deployment }
      hpas: { object: hpa }
      pods: { object: { kind: Pod, selector: app=shop } }
    let:
      load: *load
      goal: *goal
      live: *live
      fresh: >-
        made.filter(e, [e.response.metadata.?annotations.?vpaUpdates.orValue('')].all(it, it.contains('memory') && !it.contains('cpu'))
          && includes(e.response.spec.containers[0].resources, {'requests': {'cpu': '{{ shop_request }}m'} }))
      rests: >- # The HPA writes only what changes, so the status that stood when a Pod was made counts too.
        (statuses.filter(e, fresh.exists(pod, pod.n < e.n)).map(e, e.response) + fresh.map(pod, at(statuses, pod)))
          .filter(hpa, includes(hpa, {'status': {'currentReplicas': 2, 'desiredReplicas': 2,
            'currentMetrics': [{'resource': {'current': {'averageUtilization': 25, 'averageValue': '{{ shop_load // 2 }}m'} } }]} }))
    checks:
      - { use: vpa-mode, with: { manifest: shop-memory.yaml, workload: shop, resources: [memory], usage: { memory: 250Mi } } }
      - title: The HPA is at rest on new Pods
        that: size(rests) > 0
        wait: 60
        message: The HPA has not come to rest on Pods that were made under this VPA, with the template's {{ shop_request }}m of CPU.
        obstacles:
          - *changed
          - *as-given
          - when: >- # An old Pod that no later change is about to replace.
              made.exists(e, live.exists(it, it.metadata.name == e.name) && !fresh.exists(pod, pod.n == e.n)
                && !changes.exists(change, change.n > e.n))
            message: Pods keep the requests that they were made with. Replace them all.
        mistakes:
          - when: vpas.exists(it, it.metadata.name != 'shop' && it.spec.targetRef.name == 'shop')
            message: Another VPA targets shop too. Delete that one first.
        look: kubectl rollout restart deployment shop
    answers:
      truce.txt:
        POD_CPU:
          quantity: fresh[0].response.spec.containers[0].resources.requests.cpu
          message: With the VPA out of it, where does a Pod's CPU request come from?
        REPLICAS: { number: "rests[0].status.desiredReplicas", look: *hpa }
