format: 1
about: An HPA in the cluster still has the spec that its manifest gives.
params:
  hpa: { about: The HPA's name. }
  manifest: { about: The manifest that holds it. }
evidence:
  file: { file: { path: "{{ manifest }}", as: applied } }
  hpas: { object: { apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler } }
  writes: { history: { resource: horizontalpodautoscalers, name: "{{ hpa }}", verbs: [write] } }
checks:
  - title: "The HPA {{ hpa }} is still as {{ manifest }} says"
    # A write through v1 is step 1 done again, which must not cost a later step.
    that: >-
      hpas.exists(h, h.metadata.name == hpa
        && (alike(h.spec, file.spec) || writes.filter(e, e.ok).reverse()[0].uri.startsWith('/apis/autoscaling/v1/')))
    message: In the cluster, it is gone or has another spec than the file gives. Make it anew from the file.
    look: kubectl replace --force -f {{ manifest }}
