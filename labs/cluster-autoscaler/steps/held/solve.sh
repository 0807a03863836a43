#!/usr/bin/env bash
echo NODES=2 >held.txt
kubectl apply -f ledger-pdb.yaml
bash -e "$LAB_DIR/steps/held/replay.sh"
until kubectl -n kube-system get configmap cluster-autoscaler-status -o json |
  jq -e '.data.status | test("NoCandidates") and test("Target: [12]\\n")' >/dev/null; do
  sleep 0.3
done
