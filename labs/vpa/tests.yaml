format: 1
variants:
  limit-unchanged:
    write: { initial.txt: "POD_REQUEST={{ max_cpu }}m\nPOD_LIMIT={{ web_request * ratio }}m\nDEPLOYMENT_REQUEST={{ web_request }}m\n" }
    fails: [initial]
    says: Its ratio to the request does
  other-units:
    replace: [{ file: bounds.txt, old: "TARGET_CPU={{ max_cpu }}m", new: "TARGET_CPU=0.{{ max_cpu }}" }]
    fails: []
  waiting-reason:
    replace: [{ file: out-of-memory.txt, old: OOMKilled, new: CrashLoopBackOff }]
    fails: [out-of-memory]
    says: not why it ended
  no-fight:
    replace: [{ file: tug-of-war.txt, old: "REPLICAS={{ shop_max }}", new: REPLICAS=2 }]
    fails: [tug-of-war]
    says: What has the VPA done to the request
  usage-as-target:
    write: { recommend.txt: "TARGET_CPU={{ web_cpu }}m\nTARGET_MEMORY={{ web_memory }}Mi\nPOD_CPU={{ web_request }}m\n" }
    fails: [recommend]
    says: rounds it up
  evicted-once:
    replace: [{ file: recreate.txt, old: "EVICTED={{ api_replicas }}", new: EVICTED=1 }]
    fails: [recreate]
    says: down at once
  event-on-the-vpa:
    replace: [{ file: recreate.txt, old: EvictedByVPA, new: EvictedPod }]
    fails: [recreate]
    says: on the VPA
  neutralised:
    replace:
      - { file: web-off.yaml, old: "spec:\n", new: "spec:\n  resourcePolicy: { containerPolicies: [{ containerName: '*', mode: 'Off' }] }\n" }
      - { file: web-bounds.yaml, old: "- containerName: app", new: "- containerName: app\n      - containerName: '*'" }
      - { file: web-initial.yaml, old: "containerName: app", new: "containerName: app\n        controlledValues: RequestsOnly" }
      - { file: api-vpa.yaml, old: "spec:\n", new: "spec:\n  resourcePolicy: { containerPolicies: [{ containerName: app, maxAllowed: { cpu: 100m } }] }\n" }
      - { file: shop-vpa.yaml, old: Recreate, new: "Recreate\n    minReplicas: 9" }
      - { file: shop-memory.yaml, old: "containerName: app", new: "containerName: app\n        mode: 'Off'" }
    fails: [recommend, bounds, initial, budget, tug-of-war, truce]
    says: no recommendation at all
  harmless-extras:
    replace:
      - { file: web-off.yaml, old: "spec:\n", new: "spec:\n  recommenders: [{ name: default }]\n" }
      - { file: web-bounds.yaml, old: "containerName: app", new: "containerName: '*'" }
      - { file: web-initial.yaml, old: "- containerName: app", new: "- { containerName: '*', mode: 'Off' }\n      - containerName: app" }
      - { file: api-vpa.yaml, old: "updateMode: Recreate", new: "minReplicas: 1" }
      - { file: shop-memory.yaml, old: "- containerName: app", new: "- { containerName: sidecar, mode: 'Off' }\n      - containerName: app" }
    fails: []
  corrected:
    solve:
      recommend: |
        sed 's/Deployment, name: web/Deployment, name: api/' web-off.yaml | kubectl apply -f -
        kubectl wait --for=condition=RecommendationProvided vpa/web --timeout=60s
        kubectl delete vpa web
        kubectl create --save-config -f web-off.yaml
        kubectl wait --for=condition=RecommendationProvided vpa/web --timeout=60s
        kubectl get vpa web -o jsonpath='TARGET_CPU={..target.cpu}{"\n"}TARGET_MEMORY={..target.memory}{"\n"}POD_CPU={{ web_request }}m' >recommend.txt
      # With both Pods under the new limit, their usage and the uncapped target fall.
      initial: |
        kubectl apply -f web-initial.yaml
        kubectl rollout restart deployment web
      budget: |
        sed 's/app: api/app: apl/' api-pdb.yaml | kubectl apply -f - -f api-vpa.yaml
        until kubectl get events --field-selector reason=EvictedByVPA -o name | grep api- >/dev/null; do sleep 0.3; done
        kubectl delete vpa api
        kubectl rollout restart deployment api
        kubectl rollout status deployment api --timeout=60s
        printf 'ALLOWED_DISRUPTIONS=0\nEVICTED=0\n' >budget.txt
        kubectl apply -f api-pdb.yaml -f api-vpa.yaml
      truce: |
        sed "s/controlledResources.*/mode: 'Off'/" shop-memory.yaml | kubectl apply -f -
        kubectl rollout restart deployment shop
        kubectl wait --for=jsonpath='{.status.currentReplicas}'=2 hpa/shop --timeout=60s
        kubectl apply -f shop-memory.yaml
        kubectl wait --for=condition=RecommendationProvided vpa/shop --timeout=60s
        kubectl delete pods -l app=shop
    fails: []
  right-files-other-cluster:
    solve:
      initial: |
        kubectl apply -f web-initial.yaml
        kubectl patch vpa web --type=merge -p '{"spec": {"resourcePolicy": null} }'
        kubectl wait --for=jsonpath='{..target.cpu}'="$(kubectl get vpa web -o jsonpath='{..uncappedTarget.cpu}')" vpa/web --timeout=60s
        kubectl delete pods -l app=web
      budget: |
        printf 'ALLOWED_DISRUPTIONS=0\nEVICTED=0\n' >budget.txt
        kubectl apply -f api-vpa.yaml
        until kubectl get events --field-selector reason=EvictedByVPA -o name | grep api- >/dev/null; do sleep 0.3; done
        kubectl apply -f api-pdb.yaml
      tug-of-war: |
        printf 'REPLICAS={{ shop_max }}\nScalingLimited=True/TooManyReplicas\n' >tug-of-war.txt
        kubectl annotate deployment shop --overwrite labrun/total-cpu=8
        kubectl apply -f shop-vpa.yaml
        kubectl wait --for=jsonpath='{.status.currentReplicas}'={{ shop_max }} hpa/shop --timeout=60s
      truce: |
        kubectl apply -f shop-memory.yaml
        kubectl delete vpa shop
        kubectl rollout restart deployment shop
    fails: [initial, budget, tug-of-war, truce]
# A VPA with no mode is in the mode Recreate.
free:
  api-vpa.yaml: [spec.updatePolicy]
  shop-*.yaml: [spec.updatePolicy]
