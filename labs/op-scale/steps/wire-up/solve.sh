#!/usr/bin/env bash
kubectl apply -f shard-crd.yaml
kubectl wait --for=condition=Established crd/shards.scale.labhub.io
kubectl get crd shards.scale.labhub.io -o json |
  jq -r '.spec.versions[0].subresources.scale | to_entries[] | "\(.key)=\(.value)"' >scale-paths.txt
