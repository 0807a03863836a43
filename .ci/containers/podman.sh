#!/usr/bin/env bash
# A lab whose image has a short name runs on Podman, and resumes. Podman has no engine to restart, so the node is killed.
set -euo pipefail
scratch=$(mktemp -d)
export CONTAINERS_CONF=$scratch/containers.conf CONTAINERS_STORAGE_CONF=$scratch/storage.conf KIND_EXPERIMENTAL_PROVIDER=podman
trap 'podman rm --all --force --volumes >/dev/null; umount "$scratch/graph/overlay" || true; rm -rf --one-file-system "$scratch"' EXIT
cat >"$CONTAINERS_STORAGE_CONF" <<END
[storage]
driver = "overlay"
graphroot = "$scratch/graph"
runroot = "$scratch/run"
END
cat >"$CONTAINERS_CONF" <<END
[containers]
default_ulimits = []
[network]
network_backend = "netavark"
network_config_dir = "$scratch/networks"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "$scratch/engine"
END
podman --version

docker save "$LABRUN_KIND_IMAGE" | podman load --quiet
docker save busybox:local | podman load --quiet
# As `podman build --tag busybox:local` would have named it.
loaded=$(podman images --noheading --format '{{.Repository}}:{{.Tag}}' busybox)
podman tag "$loaded" built
podman untag built "$loaded"
podman tag built localhost/busybox:local

.ci/containers/resume.sh sh -c 'podman kill --all && sleep 5'
