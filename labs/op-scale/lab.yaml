format: 1
id: op-scale
version: 2
namespace: op-scale
workloads: false

variables:
  # The kinds and objects that the audit script is tried on.
  sound: { unseen: 8 }
  bare: { unseen: 8 }
  faulty: { unseen: 8 }
  instance: { unseen: 6 }

steps:
  - id: wire-up
    manifests:
      - { path: shard-crd.yaml, objects: [CustomResourceDefinition/shards.scale.labhub.io] }
    files: [scale-paths.txt]
    evidence:
      crd: { file: { path: shard-crd.yaml, as: applied } }
      answer: { file: { path: scale-paths.txt, as: key-value } }
    let:
      registered: crd.spec.versions[0].subresources.scale
    checks:
      - use: scale-paths
        with: { manifest: shard-crd.yaml, kind: Shard }
      - title: specReplicasPath is the registered path
        actual: answer.specReplicasPath
        equals: registered.specReplicasPath
        message: &unregistered That is not the path that the cluster has registered.
        look: &paths kubectl get crd shards.scale.labhub.io -o jsonpath='{.spec.versions[0].subresources.scale}'
      - title: statusReplicasPath is the registered path
        actual: answer.statusReplicasPath
        equals: registered.statusReplicasPath
        message: *unregistered
        look: *paths
      - title: labelSelectorPath is the registered path
        actual: answer.labelSelectorPath
        equals: registered.labelSelectorPath
        message: *unregistered
        look: *paths

  - id: read-scale
    manifests:
      - { path: shard-a.yaml, objects: [Shard/a] }
    files: [scale-initial.yaml]
    evidence:
      shard: { file: { path: shard-a.yaml, as: applied } }
    checks:
      - title: Shard a asks for 2 replicas
        actual: shard.spec.replicas
        is: 2
      - use: saved-scale
        with:
          file: scale-initial.yaml
          resource: shards.scale.labhub.io
          name: a
          moment: { spec: { replicas: 2 } }
          when: >-
            Perhaps it was saved after the next step changed the value. Bring a to 2 replicas and
            save it again. If you had scaled it to 5, return it to 5 afterwards.

  - id: scale-up
    files: [after-scale.txt]
    evidence:
      writes: { history: { resource: shards.scale.labhub.io, name: a, subresource: scale, verbs: [write] } }
      answer: { file: { path: after-scale.txt, as: key-value } }
    let:
      to_five: writes.filter(e, e.ok && e.response.?spec.?replicas.orValue(0) == 5).map(e, e.response)
      # The next step writes 5 into the status, and this one is about the time before that.
      scaled: to_five.filter(scale, scale.status.replicas != 5)
    checks:
      - title: Shard a was scaled to 5 through its scale subresource
        that: size(scaled) > 0
        message: The history has no `kubectl scale` of Shard a to 5 from before its status was written.
        mistakes:
          - when: size(to_five) > 0
            message: Step 4 has already set the status; `labrun reset 3` takes you back.
        look: kubectl -n op-scale scale shard a --replicas=5
      - title: spec.replicas is what the scale subresource said
        actual: answer['spec.replicas']
        oneOf: scaled.map(scale, scale.spec.replicas)
        message: &unsaid That is not what the scale subresource said after you scaled.
        look: &scale kubectl -n op-scale get shard a --subresource=scale -o yaml
      - title: status.replicas is what the scale subresource said
        actual: answer['status.replicas']
        oneOf: scaled.map(scale, scale.status.replicas)
        message: *unsaid
        mistakes:
          - when: answer['status.replicas'] == '5'
            message: It is a guess, or it was saved after the next step changed the value. Who had written the status by then?
        look: *scale

  - id: write-status
    files: [scale-ready.yaml]
    evidence:
      writes: { history: { resource: shards.scale.labhub.io, name: a, subresource: status, verbs: [write] } }
    checks:
      - title: The status of Shard a was written through its status subresource
        that: "writes.exists(e, e.ok && includes(e.response, {'status': {'replicas': 5, 'selector': 'app=shard-a'}}))"
        message: The history has no write to the status subresource of Shard a that left replicas 5 and selector app=shard-a.
        mistakes:
          - when: size(writes) > 0 && writes.all(e, e.code == 415)
            message: Your patch was refused for its type; a custom resource needs --type=merge.
        look: kubectl -n op-scale get shard a -o jsonpath='{.status}'
      - use: saved-scale
        with:
          file: scale-ready.yaml
          resource: shards.scale.labhub.io
          name: a
          moment: { spec: { replicas: 5 }, status: { replicas: 5, selector: app=shard-a } }
          when: Save it with a scaled to 5, after you have written the status.

  - id: attach-hpa
    manifests:
      - { path: shard-hpa.yaml, objects: [HorizontalPodAutoscaler/shard-a-hpa] }
    files: [hpa-status.txt]
    evidence:
      hpa: { file: { path: shard-hpa.yaml, as: applied } }
      answer: { file: { path: hpa-status.txt, as: key-value } }
    checks:
      - use: hpa-target
        with:
          manifest: shard-hpa.yaml
          target: { apiVersion: scale.labhub.io/v1, kind: Shard, name: a }
          min: 2
          max: 10
          cpu: 70
      - use: hpa-condition
        with: { hpa: shard-a-hpa, file: hpa-status.txt, condition_type: AbleToScale, status: "True" }
      - title: REFERENCE is that column of `kubectl get hpa`
        actual: answer.REFERENCE
        equals: hpa.spec.scaleTargetRef.kind + '/' + hpa.spec.scaleTargetRef.name
        message: That is not what the REFERENCE column says.
        look: kubectl -n op-scale get hpa shard-a-hpa

  - id: no-selector
    manifests:
      - { path: block-crd.yaml, objects: [CustomResourceDefinition/blocks.scale.labhub.io] }
      - { path: block-b.yaml, objects: [Block/b] }
      - { path: block-hpa.yaml, objects: [HorizontalPodAutoscaler/block-b-hpa] }
    files: [noselector.txt]
    evidence:
      block: { file: { path: block-b.yaml, as: applied } }
    checks:
      - use: scale-paths
        with: { manifest: block-crd.yaml, kind: Block, selector: null }
      - title: Block b asks for 3 replicas
        actual: block.spec.replicas
        is: 3
      - use: hpa-target
        with:
          manifest: block-hpa.yaml
          target: { apiVersion: scale.labhub.io/v1, kind: Block, name: b }
          min: 1
          max: 6
          cpu: 70
      - use: hpa-condition
        with: { hpa: block-b-hpa, file: noselector.txt, condition_type: ScalingActive, status: "False", message_key: MESSAGE }

  - id: typo
    manifests:
      - { path: relay-crd.yaml, objects: [CustomResourceDefinition/relays.scale.labhub.io] }
      - { path: relay-r.yaml, objects: [Relay/r] }
    files: [typo-report.txt]
    evidence:
      relay: { file: { path: relay-r.yaml, as: applied } }
      definitions: { history: { resource: customresourcedefinitions, name: relays.scale.labhub.io, verbs: [write] } }
      relay_writes: { history: { resource: relays.scale.labhub.io, name: r, subresource: "*", verbs: [write] } }
      scale_writes: { history: { resource: relays.scale.labhub.io, name: r, subresource: scale, verbs: [write] } }
      scale_reads: { history: { resource: relays.scale.labhub.io, name: r, subresource: scale, verbs: [get] } }
      answer: { file: { path: typo-report.txt, as: key-value } }
      report: { file: { path: typo-report.txt, as: text } }
    let:
      paths: &spec-paths >-
        definitions.map(e, {'n': e.n, 'ok': e.ok, 'dryRun': false,
          'response': e.response.?spec.?versions[?0].?subresources.?scale.?specReplicasPath.orValue('')})
      # Under the typo, a write to the scale leaves the Relay as it was.
      changes: relay_writes.filter(e, e.subresource != 'scale' || at(paths, e) != '.spec.replica')
      tries: >-
        scale_writes.filter(e, e.ok && at(paths, e) == '.spec.replica'
          && (e.request.?spec.?replicas.orValue(0) == 4 || includes(e.request, [{'path': '/spec/replicas', 'value': dyn(4)}])))
      attempts: tries.filter(e, at(changes, e).?spec.?replicas.orValue(0) == 2)
      errors: scale_reads.filter(e, e.code == 500).map(e, e.error)
    checks:
      - use: scale-paths
        with: { manifest: relay-crd.yaml, kind: Relay, spec: .spec.replica }
      - title: Relay r asks for 2 replicas
        actual: relay.spec.replicas
        is: 2
      - title: Relay r was scaled to 4 while the typo was there
        that: size(tries) > 0
        message: The history has no `kubectl scale` of Relay r to 4 from while its CRD had the typo.
        look: kubectl -n op-scale scale relay r --replicas=4
      - title: Relay r had 2 replicas then
        that: size(tries) == 0 || size(attempts) > 0
        message: It had another count when you scaled it under the typo. Apply relay-r.yaml, and scale it to 4 again.
      - title: The scale of Relay r was read, and the read failed
        that: size(errors) > 0
        message: The history has no failed read of the scale of Relay r. The schema must not have a field `replica`, nor keep unknown fields.
        look: &read kubectl -n op-scale get relay r --subresource=scale
      - title: scale-rc is the exit code that kubectl scale gave
        actual: answer['scale-rc']
        oneOf: "attempts.map(e, e.code < 300 ? 0 : 1)"
        message: That is not how `kubectl scale` exited. Save $? straight after it, before any other command.
        look: kubectl -n op-scale scale relay r --replicas=4; echo $?
      - title: spec.replicas is what Relay r had afterwards
        actual: answer['spec.replicas']
        oneOf: attempts.map(e, at(changes, e).spec.replicas)
        message: That is not what Relay r had after that scale.
        look: kubectl -n op-scale get relay r -o jsonpath='{.spec.replicas}'
      - title: The report holds the error that the read gave
        that: "errors.exists(error, squeeze(report).contains(squeeze(error.replace('Internal error occurred:', ''))))"
        message: The error from reading the scale is not in this file, word for word.
        mistakes:
          - when: "!report.lowerAscii().contains('error')"
            message: kubectl prints errors on stderr, which > and >> do not capture; add 2>&1.
        look: *read

  - id: audit
    manifests:
      # The audit has to run before the fix is applied.
      - { path: relay-crd-fixed.yaml, objects: [CustomResourceDefinition/relays.scale.labhub.io], apply: replay }
    files: [scale-audit.tsv, scale-audit.sh, scale-audit-before.txt, scale-audit.txt]
    evidence:
      table: { file: { path: scale-audit.tsv, as: table, columns: 2 } }
      before: { file: { path: scale-audit-before.txt, as: text } }
      after: { file: { path: scale-audit.txt, as: text } }
      definitions: { history: { resource: customresourcedefinitions, name: relays.scale.labhub.io, verbs: [write] } }
      shard_reads: { history: { resource: shards.scale.labhub.io, subresource: scale, verbs: [get] } }
      scale_writes: { history: { resource: relays.scale.labhub.io, name: r, subresource: scale, verbs: [write] } }
      scale_reads: { history: { resource: relays.scale.labhub.io, name: r, subresource: scale, verbs: [get] } }
      scale: { object: { apiVersion: scale.labhub.io/v1, kind: Relay, name: r, subresource: scale } }
    let:
      crds: "['shards', 'blocks', 'relays'].map(plural, plural + '.scale.labhub.io')"
      verdict_line: r'(?m)^\s*(OK|MISMATCH):?\s+([\w./-]*\w)'
      said_before: captures(before, verdict_line).filter(line, line[1].contains('.')).map(line, line.join(' ')).distinct()
      said_after: captures(after, verdict_line).filter(line, line[1].contains('.')).map(line, line.join(' ')).distinct()
      paths: *spec-paths
    checks:
      - title: The table expects shards ok, blocks nosel and relays ok
        that: alike(table.map(row, row.join(' ')), [crds[0] + ' ok', crds[1] + ' nosel', crds[2] + ' ok'])
        message: >-
          The table must have these three rows and no other: shards.scale.labhub.io ok,
          blocks.scale.labhub.io nosel and relays.scale.labhub.io ok.
        show: { it has: "table.map(row, row.join(' '))" }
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
            - input: "{{ bare }}s.scale.labhub.io\tok\n"
              expect: [MISMATCH]
      - title: The run before the fix found the typo
        that: alike(said_before, ['OK ' + crds[0], 'OK ' + crds[1], 'MISMATCH ' + crds[2]])
        message: With the typo in place, the audit says OK for shards and blocks, and MISMATCH for relays. This file does not.
        mistakes:
          - when: "'OK ' + crds[2] in said_before"
            message: It looks saved after the fix. Apply relay-crd.yaml again, save a run, and then apply the fix again.
        show: { it has: said_before }
      - title: The audit was really run before the fix
        that: shard_reads.exists(e, at(paths, e) == '.spec.replica') && scale_reads.exists(e, e.code == 500)
        message: The history has no audit from while the typo was there. Apply relay-crd.yaml, save a run, and then apply the fix.
      - use: scale-paths
        with: { manifest: relay-crd-fixed.yaml, kind: Relay }
      - title: Relay r was scaled to 4 after the fix
        that: >-
          scale_writes.exists(e, e.ok && e.response.?spec.?replicas.orValue(0) == 4 && at(paths, e) == '.spec.replicas')
            && scale.spec.replicas == 4
        message: Relay r has not been scaled to 4 with `kubectl scale` since its CRD was fixed.
        look: kubectl -n op-scale get relay r --subresource=scale
      - title: The run after the fix is all OK
        that: alike(said_after, crds.map(crd, 'OK ' + crd))
        message: With the typo fixed, the audit says OK for all three CRDs. This file does not.
        show: { it has: said_after }
      - title: The audit was really run after the fix
        that: scale_reads.exists(e, e.ok)
        message: The history has no audit from after the fix. Run the script again, and save its output.
