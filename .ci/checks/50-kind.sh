#!/usr/bin/env bash
# The kind back end and the grading Job, on a private Docker engine. On your own Docker: cargo test --test kind
set -euo pipefail

if [ "${1-}" != --inside ]; then
  # The rig has no network, so whatever is built or fetched must be there first.
  command -v docker >/dev/null || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq docker.io; }
  cargo clippy --locked --test kind -- -D warnings
  cargo test --locked --test kind --no-run
  "$LABRUN" setup --backend local
  "$LABRUN" setup --backend kind --no-images
  exec ../shared/kind-rig/with-kind "$0" --inside
fi

# No image can be pulled, so the grader's base is the node's own Debian, less Kubernetes and containerd.
export LABRUN_GRADER_BASE=labrun-base:local
docker run --rm --network none --entrypoint tar "$LABRUN_KIND_IMAGE" -c -C / \
  --exclude='usr/bin/kube*' --exclude='usr/bin/containerd*' --exclude=usr/bin/ctr --exclude=usr/lib/cni \
  bin etc lib lib64 tmp usr | docker import - "$LABRUN_GRADER_BASE"

../shared/acceptance/live.sh --backend kind
cargo test --locked --offline --test kind -- --test-threads 2
[ -z "$(docker ps --all --quiet)" ] || { echo "containers were left behind:"; docker ps --all; exit 1; }
