#!/usr/bin/env bash
# Puts labrun in $FOLDER/bin, and that on the PATH of later steps.
set -euo pipefail

if [[ -n $RELEASE_URL ]]; then
  "$GITHUB_ACTION_PATH/action/download.sh" "$RELEASE_URL" "$FOLDER/bin"
elif [[ ! -x $FOLDER/bin/labrun ]]; then
  # From here, so that no Cargo or rustup setting in the repository that is graded applies.
  cd "$GITHUB_ACTION_PATH"
  rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  rustup toolchain install "$rust" --profile minimal --no-self-update
  rustup run "$rust" cargo install --locked --path . --root "$FOLDER" --target-dir "$RUNNER_TEMP/labrun-build"
fi
echo "$FOLDER/bin" >>"$GITHUB_PATH"
