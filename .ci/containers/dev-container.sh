#!/usr/bin/env bash
# In the dev container, with no privileges and no network, its user takes op-scale to 8 of 8 and opens the page.
set -euo pipefail
PATH=$PATH:$(echo "$PROGRAMS"/jq-*/bin)
setting() { jq -r "$1" .devcontainer/devcontainer.json; }
.ci/containers/build-image ".devcontainer/$(setting .build.dockerfile)" dev-container
docker run --rm --network none --user "$(setting .remoteUser)" --volume "$PWD:/source:ro" dev-container bash -euo pipefail -c '
  labrun start op-scale --dir op-scale >/dev/null
  labrun exec -- /source/tests/common/do-op-scale.sh >/dev/null
  labrun check | grep "8 of 8"
  labrun start op-scale --dir op-scale --web >said &
  until grep "Open the lab at" said; do kill -0 $! && sleep 0.2 || exit; done'
