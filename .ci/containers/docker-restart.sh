#!/usr/bin/env bash
# An attempt on kind resumes after Docker's engine has restarted.
set -euo pipefail
socket=${DOCKER_HOST#unix://}
run=${socket%/*}

stop_engine() {
  local engine
  engine=$(cat "$run/pid")
  kill "$engine"
  while [ -e "$run/pid" ]; do sleep 0.2; done
}

if [ "${1-}" = --restart ]; then
  stop_engine
  env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin KIND_RIG_CACHE="${KIND_RIG_CACHE:-/var/cache/kind-rig}" \
    setsid unshare --mount --propagation private ../shared/kind-rig/with-kind --engine "$run" >>"$run/engine.log" 2>&1 </dev/null &
  timeout 60 sh -c 'until docker info >/dev/null 2>&1; do sleep 0.2; done'
  exit
fi

# The rig knows only the engine that it started.
trap stop_engine EXIT
docker version --format 'Docker {{.Server.Version}}'
.ci/containers/resume.sh "$0" --restart
