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
    says: at another moment
  past-the-cap:
    replace: [{ file: cap.txt, old: REPLICAS=5, new: REPLICAS=8 }]
    fails: [cap]
    says: maxReplicas has the last word
