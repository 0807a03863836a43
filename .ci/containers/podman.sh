#!/usr/bin/env bash
# A lab whose image has a short name runs on Podman, and resumes. Podman has no engine to restart, so the node is killed.
set -euo pipefail
if [ $# = 0 ]; then
  scratch=$(mktemp -d)
  trap 'rm -rf --one-file-system "$scratch"' EXIT
  unshare --mount --propagation private "$0" "$scratch"
  exit
fi

# Podman gets its own /run, and the folder of kernel modules that kind mounts, which a virtual machine may lack.
scratch=$1
mkdir "$scratch"/{upper,work}
mount -t overlay overlay -o "lowerdir=/usr,upperdir=$scratch/upper,workdir=$scratch/work" /usr
mount -t tmpfs tmpfs /run
mkdir -p /lib/modules
export CONTAINERS_CONF=$scratch/containers.conf CONTAINERS_STORAGE_CONF=$scratch/storage.conf KIND_EXPERIMENTAL_PROVIDER=podman
trap 'podman rm --all --force --volumes >/dev/null' EXIT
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
runtime = "runc"
events_logger = "file"
tmp_dir = "$scratch/engine"
END
podman --version
# Podman gives a node a new address at each start. The official image adapts to that and this one does not, so there is only one to give.
podman network create --subnet 10.89.0.0/30 kind

docker save "$LABRUN_KIND_IMAGE" | podman load --quiet
docker save busybox:local | podman load --quiet
# As `podman build --tag busybox:local` would have named it.
loaded=$(podman images --noheading --format '{{.Repository}}:{{.Tag}}' busybox)
podman tag "$loaded" built
podman untag built "$loaded"
podman tag built localhost/busybox:local

.ci/containers/resume.sh sh -c 'podman kill --all && sleep 5'
