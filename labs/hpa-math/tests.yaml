format: 1
variants:
  percent-signs:
    write: { half.txt: "REPLICAS = {{ queue_replicas // 2 }}\nUTILISATION=50%\n" }
    fails: []
  added-not-all:
    write: { twice.txt: "REPLICAS={{ api_replicas }}\nCPU_PER_POD={{ target }}m\n" }
    fails: [twice]
    says: too low
  no-unit:
    write: { twice.txt: "REPLICAS={{ api_replicas * 2 }}\nCPU_PER_POD={{ target }}\n" }
    fails: [twice]
    says: Without the m
  bare-formula:
    write: { tolerance.txt: "FIRST={{ edge_replicas + 1 }}\nSECOND={{ edge_replicas + 1 }}\n" }
    fails: [tolerance]
    says: bare formula
  saved-after-the-fix:
    write: { no-requests.txt: "ScalingActive=True/ValidMetricFound\nUTILISATION={{ report_percent }}\n" }
    fails: [no-requests]
    says: To see it again
  past-the-cap:
    replace: [{ file: cap.txt, old: REPLICAS=5, new: REPLICAS=8 }]
    fails: [cap]
    says: maxReplicas has the last word
  condition-still-to-be-read:
    replace: [{ file: out-of-reach.txt, old: False/FailedGetScale, new: True/FailedGetScale }]
    fails: [out-of-reach]
    says: read it again
  condition-gone-by:
    replace: [{ file: cap.txt, old: True/TooManyReplicas, new: True/ScaleUpLimit }]
    fails: [cap]
    says: To see it, set that load
  read-under-a-later-load:
    write: { read-back.txt: "METRIC_TYPE=Resource\nTARGET_TYPE=Utilization\nUTILISATION={{ peak_percent }}\n" }
    fails: [two-versions]
    says: no longer shows it
  hedged:
    replace: [{ file: cap.txt, old: REPLICAS=5, new: REPLICAS=5 or 9 }]
    fails: [cap]
  message-from-yaml:
    replace: [{ file: out-of-reach.txt, old: "target's", new: "target''s" }]
    fails: []
  neutralised:
    replace:
      - file: web-hpa.yaml
        old: "metadata:\n"
        new: |
          metadata:
            annotations:
              autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Resource","resource":{"name":"memory","targetAverageUtilization":50}}]'
      - { file: web-hpa-v2.yaml, old: "scaleDown:\n", new: "scaleDown:\n      selectPolicy: Disabled\n" }
    fails: [two-versions, window]
    says: window alone
  corrected:
    solve:
      two-versions: |
        sed 's/Percentage: 50/Percentage: 5/' web-hpa.yaml | kubectl apply -f -
        kubectl wait hpa/web --timeout=60s --for=jsonpath='{.status.currentReplicas}=5'
        kubectl apply -f web-hpa.yaml
        kubectl get hpa web -o yaml
        printf 'METRIC_TYPE=Resource\nTARGET_TYPE=Utilization\nUTILISATION={{ calm_percent }}\n' >read-back.txt
      no-requests: |
        printf 'ScalingActive=False/FailedGetResourceMetric\nUTILISATION={{ report_percent }}\n' >no-requests.txt
        kubectl set resources deployment report --limits=cpu={{ request }}m
        kubectl wait hpa/report --timeout=60s --for=condition=ScalingActive
        kubectl set resources deployment report --requests=cpu={{ request }}m
      # The window remembers the load without its m for five minutes, which changes nothing at the maximum.
      cap: |
        printf 'REPLICAS=5\nUTILISATION={{ peak_percent }}\nScalingLimited=True/TooManyReplicas\n' >cap.txt
        kubectl annotate deployment web --overwrite labrun/total-cpu={{ peak }}
        kubectl wait hpa/web --timeout=60s --for=jsonpath='{.status.currentMetrics[0].resource.current.averageUtilization}={{ peak_percent * 1000 }}'
        kubectl annotate deployment web --overwrite labrun/total-cpu={{ peak }}m
    fails: []
  true-only-of-a-mistake:
    solve:
      two-versions: |
        kubectl apply -f web-hpa.yaml
        kubectl get horizontalpodautoscalers.v1.autoscaling web -o yaml
        until kubectl get -f web-hpa.yaml -o yaml | grep currentCPUUtilizationPercentage; do sleep 0.2; done
        printf 'METRIC_TYPE=Resource\nTARGET_TYPE=Utilization\nUTILISATION={{ calm_percent }}\n' >read-back.txt
      twice: |
        kubectl patch hpa api -p '{"spec": {"maxReplicas": {{ api_replicas }} } }'
        kubectl annotate deployment api --overwrite labrun/total-cpu={{ doubled }}m
        printf 'REPLICAS={{ api_replicas }}\nCPU_PER_POD={{ request }}m\n' >twice.txt
      window: |
        bash -e "$LAB_DIR/steps/window/replay.sh"
        printf 'AbleToScale=True/ScaleDownStabilized\nREPLICAS={{ evening_targets }}\n' >window.txt
        kubectl patch hpa web -p '{"spec": {"maxReplicas": 10} }'
      out-of-reach: |
        sed s/DaemonSet/Deployment/ agent-hpa.yaml | kubectl apply -f -
        kubectl wait hpa/agent --timeout=60s --for=condition=AbleToScale=False
        printf 'AbleToScale=False/FailedGetScale\nScalingActive=False/FailedGetResourceMetric\n' >out-of-reach.txt
        kubectl get hpa agent -o jsonpath='MESSAGE={.status.conditions[0].message}' >>out-of-reach.txt
        kubectl apply -f agent-hpa.yaml -f archive-hpa.yaml
    fails: [two-versions, twice, window, out-of-reach]
    says: it must allow 1 to 10 replicas
