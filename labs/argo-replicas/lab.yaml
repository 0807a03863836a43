format: 1
id: argo-replicas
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
        with: { name: shop, image: "shop:1.1", from: 4, advice: "Apply start/application.yaml, and ship shop:1.1.1." }
      - use: dip-answer
        with: { name: shop, image: "shop:1.1", file: 1-outage/answers.txt, manager_key: MANAGER }

  - id: self-heal
    manifests:
      - { path: 2-self-heal/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 2-self-heal/deployment.yaml, objects: [Deployment/shop], apply: never }
    checks:
      - use: argocd-release
        with: { name: shop, manifest: 2-self-heal/deployment.yaml, image: "shop:1.2", replicas: 2, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 2-self-heal/application.yaml, image: "shop:1.2", self_heal: true }
      - use: value-flapped
        with: { name: shop, image: "shop:1.2", from: 4, advice: "Leave it running for a few seconds, with nothing ignored." }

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
            rule.?group.orValue('') in ['apps', '*'] && rule.kind in ['Deployment', '*']
            && rule.?name.orValue('shop') == 'shop' && rule[?'namespace'].orValue('shop') == 'shop'
            && ('/spec/replicas' in rule.?jsonPointers.orValue([]) || '.spec.replicas' in rule.?jqPathExpressions.orValue([])
              || 'kube-controller-manager' in rule.?managedFieldsManagers.orValue([])))
        message: spec.ignoreDifferences needs a rule with the group apps, the kind Deployment and the pointer /spec/replicas.
      - use: argocd-release
        with: { name: shop, manifest: 3-ignore/deployment.yaml, image: "shop:1.3", replicas: 2, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 3-ignore/application.yaml, image: "shop:1.3", self_heal: true }
      - use: value-dipped
        with: { name: shop, image: "shop:1.3", from: 4, advice: "This step shows what ignoreDifferences does alone, with no sync option." }

  - id: hold
    points: 20
    manifests:
      - { path: 4-hold/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }
      - { path: 4-hold/deployment.yaml, objects: [Deployment/shop], apply: never }
    checks:
      - use: argocd-release
        with: { name: shop, manifest: 4-hold/deployment.yaml, image: "shop:1.4", replicas: 2, keeps: *shop-rest }
      - use: argocd-application
        with: { name: shop, manifest: 4-hold/application.yaml, image: "shop:1.4" }
      - use: sync-held
        with: { name: shop, image: "shop:1.4", floor: 4 }
      - title: 4-hold/deployment.yaml is what was pushed
        script: steps/hold/pushed.sh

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
      - use: diff-strategy
        with: { strategy: legacy, key: LEGACY, server_side_apply: false, server_side_diff: false }
      - use: diff-strategy
        with: { strategy: structured-merge, key: STRUCTURED_MERGE, server_side_apply: true, server_side_diff: false }
      - use: diff-strategy
        with: { strategy: server-side-diff, key: SERVER_SIDE_DIFF, server_side_apply: false, server_side_diff: true }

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
          && (w.now.image + '.').startsWith('shop:1.5.'))
    checks:
      - title: A sync made the replicas dip while the Application showed Synced
        that: dips.exists(w, states.filter(s, s.n < w.n).reverse()[0].now.sync == 'Synced')
        message: >-
          The history shows no sync of shop:1.5 that removed the replicas while Argo CD saw nothing to do.
          Apply 5-diff/server-side-diff.yaml, refresh, and sync. If the removal is spent already, the hint says how to set it up again.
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
        with: { name: shop, manifest: 7-null/application.yaml, image: "shop:1.7", self_heal: true }
      - use: value-flapped
        with: { name: shop, image: "shop:1.7", from: 4, to: 1, advice: "Leave it running for a few seconds, with nothing ignored." }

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
      removal: removals[removals.size() - 1]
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
        with: { name: shop, manifest: 8-hand-over/application.yaml, image: "shop:1.8" }
      - title: The replicas left the annotation without a dip
        that: removal.now.count >= 4
        message: >-
          The note still had replicas when you synced, so the sync deleted the field. Ship once with `replicas: 2`,
          take the key out of the note, and only then out of Git, with a tag such as shop:1.8.1.
        mistakes:
          - when: removal.by == 'learner'
            message: Or you edited it during a dip. Stop the flapping first.
        look: *timeline
      - title: 8-hand-over/last-applied.yaml is what the annotation held
        that: writes.exists(w, w.n >= removal.n && alike(w.now.noted, edited.spec))
        message: This file does not match the note on the Deployment. Save the note as it is now.
        look: kubectl apply view-last-applied deployment/shop
      - use: sync-held
        with:
          name: shop
          image: "shop:1.8"
          floor: 4
          why: The note still had replicas and Git did not, so the sync deleted the field.
      - use: last-applied
        with: { name: shop, value: absent }
      - use: field-owner
        with: { name: shop, manager: kube-controller-manager, alone: true }
