#!/usr/bin/env bash
kubectl -n journeys apply -f - <<END
apiVersion: apps/v1
kind: Deployment
metadata: { name: search-next }
spec:
  replicas: $(jq .canary <<<"$LAB_CANARY_SPLIT")
  selector: { matchLabels: { app: search, track: $LAB_CANARY_TRACK } }
  template:
    metadata: { labels: { app: search, track: $LAB_CANARY_TRACK } }
    spec:
      containers:
        - name: search
          image: search:5.$LAB_CANARY_TAG
          env: [{ name: INDEX, value: stops-v4 }]
          ports: [{ containerPort: 8080 }]
END
kubectl -n journeys scale deployment search --replicas="$(jq .stable <<<"$LAB_CANARY_SPLIT")"
kubectl -n journeys patch service search --patch 'spec: { selector: { track: null } }'
