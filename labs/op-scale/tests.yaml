format: 1
variants:
  guessed-status:
    write: { after-scale.txt: "spec.replicas=5\nstatus.replicas=5\n" }
    fails: [scale-up]
    says: It is a guess
  typed-scale:
    write:
      scale-ready.yaml: |
        apiVersion: autoscaling/v1
        kind: Scale
        metadata: { name: a, namespace: op-scale }
        spec: { replicas: 5 }
        status: { replicas: 5, selector: app=shard-a }
    fails: [write-status]
    says: never sent you that Scale
  error-not-captured:
    write: { typo-report.txt: "scale-rc=0\nspec.replicas=2\n" }
    fails: [typo]
    says: add 2>&1
  audit-always-ok:
    write:
      scale-audit.sh: |
        #!/usr/bin/env bash
        cut -f1 scale-audit.tsv | sed 's/^/OK /'
    fails: [audit]
    says: did not print the right line
  # Each mistake costs its own step, although the later ones build on it.
  wrong-manifests:
    replace:
      - { file: shard-crd.yaml, old: "statusReplicasPath: .status.replicas", new: "statusReplicasPath: .status.count" }
      - { file: block-hpa.yaml, old: "maxReplicas: 6", new: "maxReplicas: 60" }
    fails: [wire-up, no-selector]
  scaled-by-patch:
    solve:
      scale-up: |
        kubectl patch shard a --type=merge -p '{"spec": {"replicas": 5} }'
        printf 'spec.replicas=5\nstatus.replicas=0\n' >after-scale.txt
    fails: [scale-up]
    says: The history has no `kubectl scale`
  answers-in-another-shape:
    write: { after-scale.txt: "shard.scale.labhub.io/a scaled\nstatus.replicas = \"0\"\nspec.replicas=5" }
    fails: []
  scaled-before-the-typo:
    solve:
      typo: |
        sed 's/Path: .spec.replica$/&s/' relay-crd.yaml | kubectl apply -f -
        kubectl wait --for=condition=Established crd/relays.scale.labhub.io
        kubectl apply -f relay-r.yaml
        kubectl scale relay r --replicas=4
        kubectl apply -f relay-crd.yaml
        while kubectl get relay r --subresource=scale; do sleep 0.2; done
        kubectl scale relay r --replicas=4
        printf 'scale-rc=0\nspec.replicas=2\n' >typo-report.txt
        kubectl get relay r --subresource=scale >>typo-report.txt 2>&1 || true
    fails: [typo]
    says: It had another count
