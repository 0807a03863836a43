format: 1
id: op-scale
version: 2
namespace: op-scale
workloads: false

# Names for the audit script's unseen tables.
variables:
  sound: { unseen: 8 }
  bare: { unseen: 8 }
  faulty: { unseen: 8 }
  instance: { unseen: 6 }

steps:
  - id: wire-up
    manifests: { shard-crd.yaml: CustomResourceDefinition/shards.scale.labhub.io }
    evidence: { crd: { file: { path: shard-crd.yaml, as: applied } } }
    let: { paths: "crd.spec.versions[0].subresources.scale" }
    checks:
      - { use: scale-paths, with: { manifest: shard-crd.yaml, kind: Shard } }
      - answers:
          scale-paths.txt:
            specReplicasPath: { text: paths.specReplicasPath }
            statusReplicasPath: { text: paths.statusReplicasPath }
            labelSelectorPath: { text: paths.labelSelectorPath }
        message: That is not the path that the cluster has registered.
        look: kubectl get crd shards.scale.labhub.io -o yaml

  - id: read-scale
    manifests: { shard-a.yaml: Shard/a }
    files: [scale-initial.yaml]
    checks:
      - { manifest: shard-a.yaml, has: &two { spec: { replicas: 2 } } }
      - use: saved-scale
        with:
          file: scale-initial.yaml
          resource: shards.scale.labhub.io
          name: a
          moment: *two
          when: Perhaps it was saved after the next step changed the value. Scale a to 2, save it again, and scale it back.

  - id: scale-up
    checks:
      - happened: { write: shards.scale.labhub.io/a/scale, has: { spec: { replicas: 5 } }, where: it.status.replicas != 5 }
        as: scaled
        message: The history has no `kubectl scale` of a to 5 before step 4. After that step, `labrun reset 3` takes you back.
      - answers:
          after-scale.txt:
            spec.replicas: { number: scaled.spec.replicas }
            status.replicas:
              number: scaled.status.replicas
              wrong: { 5: "It is a guess, or it was saved after the next step changed the value. Who had written the status by then?" }
        message: That is not what the scale subresource said after you scaled.
        look: kubectl -n op-scale get shard a --subresource=scale -o yaml

  - id: write-status
    files: [scale-ready.yaml]
    evidence:
      tries: { history: { resource: shards.scale.labhub.io, name: a, subresource: status, verbs: [write] } }
    checks:
      - happened: { write: shards.scale.labhub.io/a/status, has: { status: &status { replicas: 5, selector: app=shard-a } } }
        mistakes: [{ when: "tries.reverse()[0].code == 415", message: A custom resource needs --type=merge. }]
      - use: saved-scale
        with:
          file: scale-ready.yaml
          resource: shards.scale.labhub.io
          name: a
          moment: { spec: { replicas: 5 }, status: *status }
          when: Save it with a scaled to 5, after you have written the status.

  - id: attach-hpa
    manifests: { shard-hpa.yaml: HorizontalPodAutoscaler/shard-a-hpa }
    checks:
      - use: hpa-target
        with: { manifest: shard-hpa.yaml, target: { apiVersion: scale.labhub.io/v1, kind: Shard, name: a }, min: 2, max: 10, cpu: 70 }
      - { use: hpa-condition, with: { hpa: shard-a-hpa, file: hpa-status.txt, condition_type: AbleToScale, status: "True" } }
    answers:
      hpa-status.txt:
        REFERENCE: { text: { is: Shard/a }, look: kubectl get hpa }

  - id: no-selector
    manifests:
      block-crd.yaml: CustomResourceDefinition/blocks.scale.labhub.io
      block-b.yaml: Block/b
      block-hpa.yaml: HorizontalPodAutoscaler/block-b-hpa
    files: [noselector.txt]
    checks:
      - { use: scale-paths, with: { manifest: block-crd.yaml, kind: Block, selector: null } }
      - { manifest: block-b.yaml, has: { spec: { replicas: 3 } } }
      - use: hpa-target
        with: { manifest: block-hpa.yaml, target: { apiVersion: scale.labhub.io/v1, kind: Block, name: b }, min: 1, max: 6, cpu: 70 }
      - use: hpa-condition
        with: { hpa: block-b-hpa, file: noselector.txt, condition_type: ScalingActive, status: "False", message_key: MESSAGE }

  - id: typo
    manifests: { relay-crd.yaml: &relays CustomResourceDefinition/relays.scale.labhub.io, relay-r.yaml: Relay/r }
    evidence:
      crd: &crd { history: { write: crd/relays.scale.labhub.io } }
      writes: { history: { write: relays.scale.labhub.io/r/* } }
      reads: &reads { history: { resource: relays.scale.labhub.io, name: r, subresource: scale, verbs: [get] } }
      report: { file: { path: typo-report.txt, as: text } }
    let:
      typo: &typo "{'spec': {'versions': [{'subresources': {'scale': {'specReplicasPath': '.spec.replica'} } }]} }"
      # Under the typo, a write to the scale changes nothing.
      changes: writes.filter(e, e.subresource != 'scale' || !includes(at(crd, e), typo))
      counts: tries.map(e, at(changes, e).?spec.?replicas.orValue(0))
      errors: "reads.filter(e, e.code == 500).map(e, squeeze(e.error.replace('Internal error occurred:', '')))"
    checks:
      - { use: scale-paths, with: { manifest: relay-crd.yaml, kind: Relay, spec: .spec.replica } }
      - { manifest: relay-r.yaml, has: *two }
      - happened:
          write: relays.scale.labhub.io/r/scale
          where: >-
            includes(at(crd, e), typo)
            && (includes(e.request, [{'path': '/spec/replicas', 'value': dyn(4)}]) || e.request.spec.replicas == 4)
        all: tries
        message: The history has no `kubectl scale` of r to 4 under the typo.
      - title: r had 2 replicas then
        that: size(tries) == 0 || 2 in counts
        message: It had another count when you scaled it. Apply relay-r.yaml, and scale it again.
      - title: The report holds the read's error
        that: errors.exists(error, squeeze(report).contains(error))
        message: The error from reading the scale is not in this file, word for word.
        mistakes:
          - when: size(errors) == 0
            message: No read has failed. The schema must not have a field `replica`, nor keep unknown fields.
          - when: "!report.lowerAscii().contains('error')"
            message: kubectl prints errors on stderr; add 2>&1.
        look: kubectl get relay r --subresource=scale
    answers:
      typo-report.txt:
        scale-rc: { number: "tries.map(e, e.ok ? 0 : 1)", message: "Save $? straight after `kubectl scale`." }
        spec.replicas: { number: "counts.filter(count, count == 2)", look: kubectl get relay r -o yaml }

  - id: audit
    # The audit has to run before the fix is applied.
    manifests: [{ path: relay-crd-fixed.yaml, objects: [*relays], apply: replay }]
    files: [scale-audit.tsv, scale-audit.sh, scale-audit-before.txt, scale-audit.txt]
    evidence:
      table: { file: { path: scale-audit.tsv, as: table, columns: 2 } }
      before: { file: { path: scale-audit-before.txt, as: text } }
      after: { file: { path: scale-audit.txt, as: text } }
      crd: *crd
      reads: *reads
      shard_reads: { history: { resource: shards.scale.labhub.io, subresource: scale, verbs: [get] } }
      scale: { object: { apiVersion: scale.labhub.io/v1, kind: Relay/r, subresource: scale } }
    let:
      typo: *typo
      crds: "['shards', 'blocks', 'relays'].map(plural, plural + '.scale.labhub.io')"
      line: r'(?m)^\s*(OK|MISMATCH):?\s+([\w/-]*\.[\w./-]*\w)'
      first: captures(before, line).map(it, it.join(' ')).distinct()
      last: captures(after, line).map(it, it.join(' ')).distinct()
    checks:
      - title: The table is the task's
        that: alike(table.map(row, row.join(' ')), [crds[0] + ' ok', crds[1] + ' nosel', crds[2] + ' ok'])
        message: The table must have the task's three rows, and no other.
      - use: script-table
        with:
          script: scale-audit.sh
          table: scale-audit.tsv
          objects: steps/audit/unseen.yaml
          cases:
            - input: "{{ faulty }}s.scale.labhub.io\tbroken\n{{ sound }}s.scale.labhub.io\tnosel\n{{ bare }}s.scale.labhub.io\tnosel\n"
              expect: [OK, MISMATCH, OK]
            - input: "{{ faulty }}s.scale.labhub.io\tok\n{{ sound }}s.scale.labhub.io\tok\n"
              expect: [MISMATCH, OK]
            - input: "{{ sound }}s.scale.labhub.io\tok\n{{ faulty }}s.scale.labhub.io\tbroken\n"
              expect: [OK, OK]
            - { input: "{{ bare }}s.scale.labhub.io\tok\n", expect: [MISMATCH] }
      - title: The run before the fix found the typo
        that: alike(first, ['OK ' + crds[0], 'OK ' + crds[1], 'MISMATCH ' + crds[2]])
        message: Before the fix, shards and blocks are OK, and relays is a MISMATCH.
        mistakes:
          - when: "'OK ' + crds[2] in first"
            message: It looks saved after the fix. Apply relay-crd.yaml, save a run, and apply the fix again.
        show: { it has: first }
      - title: The audit ran before the fix
        that: shard_reads.exists(e, includes(at(crd, e), typo)) && reads.exists(e, e.code == 500)
        message: The history has no audit under the typo. Apply relay-crd.yaml, save a run, and apply the fix.
      - { use: scale-paths, with: { manifest: relay-crd-fixed.yaml, kind: Relay } }
      - happened:
          write: relays.scale.labhub.io/r/scale
          where: >-
            it.spec.replicas == 4 && scale.spec.replicas == 4
            && at(crd, e).spec.versions[0].subresources.scale.specReplicasPath == '.spec.replicas'
        message: Use `kubectl scale` to take r to 4 after the fix.
      - title: The run after the fix is all OK
        that: alike(last, crds.map(name, 'OK ' + name)) && reads.exists(e, e.ok)
        message: Save a run from after the fix, when all three are OK.
        show: { it has: last }
