format: 1
id: argo-replicas
version: 2
namespace: shop
needs: [argocd, nodes]

steps:
  - id: outage
    manifests:
      - { path: 1-outage/deployment.yaml, objects: [Deployment/shop], apply: never }
    files: [1-outage/answers.txt]
    checks:
      - use: argocd-release
        with:
          name: shop
          manifest: 1-outage/deployment.yaml
          image: "shop:1.1"
          replicas: 2
          keeps: &shop-rest
            apiVersion: apps/v1
            spec:
              selector: { matchLabels: { app: shop } }
              template:
                metadata: { labels: { app: shop } }
                spec: { containers: [{ name: shop }] }
      - use: value-dipped
        with:
          name: shop
          image: "shop:1.1"
          from: 4
          to: 2
          advice: >-
            Go back to the first settings with `kubectl replace --save-config -f start/application.yaml`,
            wait for 4 replicas, and ship 1-outage/deployment.yaml again.
      - use: dip-answer
        with: { name: shop, image: "shop:1.1", file: 1-outage/answers.txt, manager_key: MANAGER, to: 2 }

  - id: self-heal
    manifests:
      - { path: 2-self-heal/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 2-self-heal/deployment.yaml, objects: [Deployment/shop], apply: never }
    checks:
      - use: argocd-release
        with: { name: shop, manifest: 2-self-heal/deployment.yaml, image: "shop:1.2", replicas: 2, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 2-self-heal/application.yaml, self_heal: true, ignores: false }
      - use: argocd-sync
        with:
          name: shop
          manifest: 2-self-heal/application.yaml
          image: "shop:1.2"
          effect: flapped
          level: 4
          to: 2
          advice: &leave-it Apply this step's Application, ship its Deployment as it is now, and leave them for ten seconds.

  - id: ignore
    manifests:
      - { path: 3-ignore/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 3-ignore/deployment.yaml, objects: [Deployment/shop], apply: never }
    evidence:
      application: { file: { path: 3-ignore/application.yaml, as: yaml } }
    checks:
      - title: The Application ignores the replicas of Deployments
        that: >-
          application.spec.ignoreDifferences.exists(rule,
            'apps'.matches('^' + rule.group.replace('*', '.*') + '$') && 'Deployment'.matches('^' + rule.kind.replace('*', '.*') + '$')
            && [rule.?name.orValue(''), rule[?'namespace'].orValue('')].all(it, it in [null, '', 'shop'])
            && (includes(rule, {'jsonPointers': ['/spec/replicas']})
              || includes(rule, {'managedFieldsManagers': ['kube-controller-manager']})
              || rule.jqPathExpressions.exists(path, path.matches(r'^(select\(.*\)|[\s(|])*\.[\s.|\["]*spec[\s.|\[\]"?]+replicas[\s\]"?)]*$'))))
        message: spec.ignoreDifferences needs a rule with the group apps, the kind Deployment and the pointer /spec/replicas.
      - use: argocd-release
        with: { name: shop, manifest: 3-ignore/deployment.yaml, image: "shop:1.3", replicas: 2, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 3-ignore/application.yaml, self_heal: true, without: [RespectIgnoreDifferences=true] }
      - use: argocd-sync
        with:
          name: shop
          manifest: 3-ignore/application.yaml
          image: "shop:1.3"
          effect: dipped
          level: 4
          to: 2
          advice: Apply this step's Application, wait for 4 replicas, and ship its Deployment with an image tag that you have not used yet.

  - id: hold
    points: 20
    manifests:
      - { path: 4-hold/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 4-hold/deployment.yaml, objects: [Deployment/shop], apply: never }
    checks:
      - use: argocd-release
        with: { name: shop, manifest: 4-hold/deployment.yaml, image: "shop:1.4", replicas: 2, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 4-hold/application.yaml }
      - title: 4-hold/deployment.yaml is what was pushed
        script: steps/hold/pushed.sh
      - use: argocd-sync
        with: { name: shop, manifest: 4-hold/application.yaml, image: "shop:1.4", effect: held, level: 4 }

  - id: diff
    manifests:
      - { path: 5-diff/legacy.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 5-diff/structured-merge.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 5-diff/server-side-diff.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 5-diff/deployment.yaml, objects: [Deployment/shop], apply: never }
    files: [5-diff/answers.txt]
    checks:
      - use: argocd-release
        with: { name: shop, manifest: 5-diff/deployment.yaml, image: "shop:1.5", replicas: absent, keeps: *shop-rest }
      - id: legacy
        use: diff-strategy
        with: { strategy: legacy, key: LEGACY, status: OutOfSync }
      - id: structured-merge
        use: diff-strategy
        with: { strategy: structured-merge, key: STRUCTURED_MERGE, status: Synced, server_side_apply: true }
      - id: server-side-diff
        use: diff-strategy
        with: { strategy: server-side-diff, key: SERVER_SIDE_DIFF, status: Synced, server_side_diff: true }

  - id: remove
    files: [6-remove/answers.txt]
    evidence:
      answer: { file: { path: 6-remove/answers.txt, as: key-value } }
      writes: &writes
        timeline:
          resource: deployments.apps
          name: shop
          fields:
            count: spec.replicas
            image: "spec.template.spec.containers[0].image"
            noted: lastApplied.spec
      states:
        timeline: { resource: applications.argoproj.io, name: shop, namespace: argocd, fields: { sync: status.sync.status } }
    let:
      removals: &removals >-
        writes.filter(w, w.was.noted != null && 'replicas' in w.was.noted && w.now.count != null
          && (w.now.noted == null || !('replicas' in w.now.noted)))
      dips: >-
        removals.filter(w, w.by == 'argocd' && w.now.count < w.was.count && w.was.image == w.now.image
          && (w.now.image + '.').startsWith('shop:1.5.') && w.now.count == 1)
      latest: writes[writes.size() - 1].now
    checks:
      - title: A sync made the replicas dip while the Application showed Synced
        that: dips.exists(w, states.filter(s, s.n < w.n).reverse()[0].now.sync == 'Synced')
        message: The history shows no sync of shop:1.5 that took the replicas down while Argo CD saw nothing to do.
        mistakes:
          - when: "'replicas' in latest.noted && (latest.image + '.').startsWith('shop:1.5.')"
            message: Push 5-diff/deployment.yaml if Git lacks it. Apply 5-diff/server-side-diff.yaml, refresh, and sync with no flags.
          - when: "true"
            message: >-
              That needs shop:1.5 with replicas in its note. Go back to the first settings with
              `kubectl replace --save-config -f start/application.yaml`, and ship shop:1.5 with `replicas: 2`.
              Push it again without that line. Only then apply 5-diff/server-side-diff.yaml, refresh, and sync.
        look: &timeline labrun timeline deployment/shop
      - title: LOWEST is what the replicas fell to
        actual: answer.LOWEST
        oneOf: dips.map(w, w.now.count)
        message: That is not what the sync without replicas in Git took them down to.
        look: *timeline

  - id: set-null
    manifests:
      - { path: 7-null/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 7-null/deployment.yaml, objects: [Deployment/shop], apply: never }
    checks:
      - use: argocd-release
        with: { name: shop, manifest: 7-null/deployment.yaml, image: "shop:1.7", replicas: null, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 7-null/application.yaml, self_heal: true, ignores: false }
      - use: argocd-sync
        with: { name: shop, manifest: 7-null/application.yaml, image: "shop:1.7", effect: flapped, level: 4, to: 1, advice: *leave-it }

  - id: hand-over
    points: 20
    manifests:
      - { path: 8-hand-over/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 8-hand-over/deployment.yaml, objects: [Deployment/shop], apply: never }
      - { path: 8-hand-over/last-applied.yaml, objects: [Deployment/shop], apply: never }
    evidence:
      edited: { file: { path: 8-hand-over/last-applied.yaml, as: yaml } }
      writes: *writes
    let:
      removals: *removals
      edits: removals.filter(w, w.by == 'learner' && w.now.count >= w.was.count)
      arrivals: >-
        writes.filter(w, w.by == 'argocd' && w.was.image != null && w.now.image != null && w.was.image != w.now.image
          && (w.now.image + '.').startsWith('shop:1.8.'))
      # The key stayed out of the note from the edit until the release had arrived.
      handed: >-
        edits.filter(edit, [?arrivals.filter(a, a.now.noted != null).map(a, a.n).sort().filter(n, n > edit.n)[?0]]
          .exists(n, !writes.exists(w, w.n > edit.n && w.n <= n && w.now.noted != null && 'replicas' in w.now.noted)))
      note: writes[writes.size() - 1].now.noted
    checks:
      - title: 8-hand-over/last-applied.yaml has no replicas
        that: "!('replicas' in edited.spec)"
        message: While the annotation has the key, a manifest without it tells the next apply to delete the field.
      - title: 8-hand-over/last-applied.yaml keeps the rest of the Deployment
        actual: edited
        has: *shop-rest
      - use: argocd-release
        with: { name: shop, manifest: 8-hand-over/deployment.yaml, image: "shop:1.8", replicas: absent, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 8-hand-over/application.yaml, manual: true, ignores: false, without: [ServerSideApply=true] }
      - title: You took the replicas out of the note before the release
        that: handed.size() > 0
        message: No sync of shop:1.8 followed your own removal of the key from the note, and left it out.
        mistakes:
          - when: "'replicas' in note"
            message: The note has the key now. Begin again at 2, with an image tag that you have not used yet.
          - when: note != null && edits.exists(edit, edit.n == removals[removals.size() - 1].n)
            message: You have removed it now, so ship deployment.yaml with an image tag that you have not used yet.
          - when: "true"
            message: >-
              Ship once with `replicas: 2` to put the key back into the note.
              Then begin again at 2, with an image tag that you have not used yet.
        look: labrun timeline deployment/shop spec.replicas lastApplied.spec.replicas
      - title: 8-hand-over/last-applied.yaml is what the annotation held
        that: writes.exists(w, w.n >= edits[0].n && alike(w.now.noted, edited.spec))
        message: The Deployment has not had this note since you edited it.
        mistakes:
          - when: "!('replicas' in note)"
            message: Save the note as it is now.
          - when: "true"
            message: The note has changed since, so do this step again with an image tag that you have not used yet.
        look: kubectl apply view-last-applied deployment/shop
      - use: argocd-sync
        with:
          name: shop
          manifest: 8-hand-over/application.yaml
          image: "shop:1.8"
          effect: held
          level: 4
          in_git: false
          advice: In the last try, the note or Git still had replicas.
