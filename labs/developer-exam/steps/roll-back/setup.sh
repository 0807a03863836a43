#!/usr/bin/env bash
kubectl apply -f - <<<'{ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "pricing" } }'
# A second run must number the revisions from 1 again.
kubectl -n pricing delete deployment fares --ignore-not-found --cascade=foreground

revision=0
for tag in 3.2 3.4 3.6 3.8 4.0; do
  revision=$((revision + 1))
  rounding=$LAB_ROLLBACK_ROUNDING
  if ((revision > LAB_ROLLBACK_REVISION)); then rounding=ceiling; fi
  kubectl -n pricing apply -f - <<END
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fares
  annotations: { kubernetes.io/change-cause: release $tag }
spec:
  selector: { matchLabels: { app: fares } }
  template:
    metadata: { labels: { app: fares } }
    spec:
      containers:
        - name: fares
          image: fares:$tag
          env:
            - { name: ROUNDING, value: $rounding }
            - { name: ZONES, value: "$((revision + 3))" }
END
  # The controller makes a revision only of a template that it has seen. The last image cannot be pulled.
  if [[ $tag != 4.0 ]]; then kubectl -n pricing rollout status deployment/fares --timeout=120s; fi
done
