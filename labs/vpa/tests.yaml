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
    says: why it is waiting now
  no-fight:
    replace: [{ file: tug-of-war.txt, old: "REPLICAS={{ shop_max }}", new: REPLICAS=2 }]
    fails: [tug-of-war]
    says: What has the VPA done to the request
