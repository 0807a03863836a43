format: 1
id: argo-replicas
version: 2
namespace: shop
needs: [argocd, nodes]

with:
  name: shop
  replicas: 2
  level: 4
  keeps: &rest
    apiVersion: apps/v1
    spec:
      selector: { matchLabels: { app: shop } }
      template: { metadata: { labels: { app: shop } }, spec: { containers: [{ name: shop }] } }

steps:
  - id: outage
    checks:
      - { use: argocd-release, with: { manifest: 1-outage/deployment.yaml, image: shop:1.1 } }
      - use: value-dipped
        with:
          image: shop:1.1
          from: 4
          to: 2
          advice: Run `kubectl replace --save-config -f start/application.yaml`, wait for 4 replicas, and ship again.
      - { use: dip-answer, with: { image: shop:1.1, file: 1-outage/answers.txt, manager_key: MANAGER, to: 2 } }

  - id: self-heal
    checks:
      - { use: argocd-release, with: { manifest: 2-self-heal/deployment.yaml, image: shop:1.2 } }
      - { use: argocd-application, with: { manifest: &app 2-self-heal/application.yaml, self_heal: true, ignores: false } }
      - { use: argocd-sync, with: { manifest: *app, image: shop:1.2, effect: flapped, to: 2 } }

  - id: ignore
    manifests: [{ path: &app 3-ignore/application.yaml, objects: [Application/shop], namespace: argocd, apply: replay }]
    evidence:
      app: { file: { path: *app, as: yaml } }
    checks:
      - title: The Application ignores the replicas
        that: >-
          app.spec.ignoreDifferences.exists(rule, glob(rule.group, 'apps') && glob(rule.kind, 'Deployment')
            && ['name', 'namespace'].all(key, rule[?key].orValue('') in [null, '', 'shop'])
            && (includes(rule.jsonPointers, ['/spec/replicas']) || includes(rule.managedFieldsManagers, ['kube-controller-manager'])
              || rule.jqPathExpressions.exists(path, path.matches(r'^(select\(.*\)|[\s(|])*\.[\s.|\["]*spec[\s.|\[\]"?]+replicas[\s\]"?)]*$'))))
        message: ignoreDifferences needs the group apps, the kind Deployment and the pointer /spec/replicas.
      - { use: argocd-release, with: { manifest: 3-ignore/deployment.yaml, image: shop:1.3 } }
      - { use: argocd-application, with: { manifest: *app, self_heal: true, without: [RespectIgnoreDifferences=true] } }
      - { use: argocd-sync, with: { manifest: *app, image: shop:1.3, effect: dipped, to: 2 } }

  - id: hold
    points: 20
    checks:
      - { use: argocd-release, with: { manifest: 4-hold/deployment.yaml, image: shop:1.4 } }
      - { use: argocd-application, with: { manifest: &app 4-hold/application.yaml } }
      - { title: The file is what was pushed, script: steps/hold/pushed.sh }
      - { use: argocd-sync, with: { manifest: *app, image: shop:1.4, effect: held } }

  - id: diff
    checks:
      - { use: argocd-release, with: { manifest: 5-diff/deployment.yaml, image: shop:1.5, replicas: absent } }
      - { id: legacy, use: diff-strategy, with: { strategy: legacy } }
      - { id: structured-merge, use: diff-strategy, with: { strategy: structured-merge } }
      - { id: server-side-diff, use: diff-strategy, with: { strategy: server-side-diff } }

  - id: remove
    evidence:
      writes: &writes
        timeline:
          resource: deploy/shop
          fields: { count: spec.replicas, image: "spec.template.spec.containers[0].image", noted: lastApplied.spec }
      states:
        timeline: { resource: applications.argoproj.io/shop, namespace: argocd, fields: { sync: status.sync.status } }
    let:
      removals: &removals >-
        writes.filter(w, w.was.noted != null && 'replicas' in w.was.noted && w.now.count != null
          && (w.now.noted == null || !('replicas' in w.now.noted)))
      dips: removals.filter(w, w.by == 'argocd' && w.was.count > 1 && w.now.count == 1 && w.was.image == w.now.image && glob('shop:1.5.*', w.now.image + '.'))
      now: &now writes.reverse()[0].now
    checks:
      - title: The replicas dipped while it showed Synced
        that: dips.exists(w, at(states, w).sync == 'Synced')
        message: No sync of shop:1.5 took the replicas down while Argo CD saw nothing to do.
        look: labrun timeline deployment/shop
        mistakes:
          - when: "'replicas' in now.noted && glob('shop:1.5.*', now.image + '.')"
            message: Push 5-diff/deployment.yaml if Git lacks it. Apply 5-diff/server-side-diff.yaml, refresh, and sync with no flags.
          - message: >-
              Run `kubectl replace --save-config -f start/application.yaml`, and ship shop:1.5 with `replicas: 2`.
              Push it without that line, and only then do this step.
    answers:
      6-remove/answers.txt:
        LOWEST:
          number: dips.map(w, w.now.count)
          message: That is not what the sync without replicas in Git took them down to.

  - id: set-null
    checks:
      - { use: argocd-release, with: { manifest: 7-null/deployment.yaml, image: shop:1.7, replicas: null } }
      - { use: argocd-application, with: { manifest: &app 7-null/application.yaml, self_heal: true, ignores: false } }
      - { use: argocd-sync, with: { manifest: *app, image: shop:1.7, effect: flapped, to: 1 } }

  - id: hand-over
    points: 20
    manifests: [{ path: &note 8-hand-over/last-applied.yaml, objects: [Deployment/shop], apply: never }]
    evidence: { writes: *writes }
    let:
      removals: *removals
      edits: removals.filter(w, w.by == 'learner' && w.now.count >= w.was.count)
      arrivals: >-
        writes.filter(w, w.by == 'argocd' && !(null in [w.was.image, w.now.image, w.now.noted]) && w.was.image != w.now.image
          && glob('shop:1.8.*', w.now.image + '.')).map(w, w.n).sort()
      now: *now
    checks:
      - title: The saved note has no replicas
        that: "!('replicas' in saved.spec)"
        message: While the note has the key, a manifest without it deletes the field.
      - { manifest: *note, as: saved, has: *rest }
      - { use: argocd-release, with: { manifest: 8-hand-over/deployment.yaml, image: shop:1.8, replicas: absent } }
      - use: argocd-application
        with: { manifest: &app 8-hand-over/application.yaml, manual: true, ignores: false, without: [ServerSideApply=true] }
      - title: Your edit lasted until the release
        that: >-
          edits.exists(edit, [?arrivals.filter(n, n > edit.n)[?0]]
            .exists(n, !writes.exists(w, w.n > edit.n && w.n <= n && w.now.noted != null && 'replicas' in w.now.noted)))
        message: No sync of shop:1.8 followed your own removal of the key from the note.
        look: labrun timeline deployment/shop lastApplied.spec.replicas
        mistakes:
          - { when: "'replicas' in now.noted", message: "The note has the key now. Begin again at 2, with a new image tag." }
          - when: now.noted != null && removals.reverse()[0] in edits
            message: You have removed it now, so ship with a new image tag.
          - message: "Ship once with `replicas: 2` to put it back. Then begin again at 2, with a new image tag."
      - title: The saved note is the real one
        that: writes.exists(w, w.n >= edits[0].n && alike(w.now.noted, saved.spec))
        message: The Deployment has not had this note since your edit. Save it as it is now, or if it has replicas, redo the step.
        look: kubectl apply view-last-applied deployment/shop
      - use: argocd-sync
        with: { manifest: *app, image: shop:1.8, effect: held, in_git: false, advice: The note or Git still had replicas. }
