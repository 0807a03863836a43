#!/usr/bin/env bash
# What the last release stored opens whole in this labrun, and none of its flags is gone.
set -euo pipefail

release=44bcb2a
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The dependencies that `cargo test` built are used again, and the programs in target/ are left alone.
CARGO_BUILD_BUILD_DIR=$(cargo metadata --locked --no-deps --format-version 1 |
  python3 -c 'import json, sys; print(json.load(sys.stdin)["build_directory"])')
export CARGO_BUILD_BUILD_DIR

git archive "$release" | tar -xf - -C "$scratch" --touch
cargo build --quiet --locked --manifest-path "$scratch/Cargo.toml" --target-dir "$scratch/target"
../shared/acceptance/released.sh "$scratch/target/debug/labrun"
