#!/usr/bin/env bash
# Decides whether the action downloads labrun or builds it, and where it goes.
set -euo pipefail

if [[ -z $RELEASE_URL && $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]]; then
  RELEASE_URL=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
fi
if [[ -n $RELEASE_URL ]]; then
  echo "release-url=${RELEASE_URL%/}"
  echo "folder=$(mktemp -d "$RUNNER_TEMP/labrun-XXXXXX")"
else
  # A branch's name stays the same when its code changes, so the key is a digest of the code.
  cd "$GITHUB_ACTION_PATH"
  digest=$(find Cargo.* build.rs checks crates kind labs src templates web -name node_modules -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c1-24)
  echo "cache-key=labrun-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest"
  echo "folder=$RUNNER_TEMP/labrun-$digest"
fi >>"$GITHUB_OUTPUT"
