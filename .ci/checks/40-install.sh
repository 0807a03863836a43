#!/usr/bin/env bash
# Installed from its package and from Git, labrun takes op-scale to 8 of 8 with no checkout in sight.
set -euo pipefail

live=$(realpath ../shared/acceptance/live.sh)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_STATE_HOME=$scratch/state

# The dependencies that `cargo test` built are used again, and the programs in target/ are left alone.
CARGO_BUILD_BUILD_DIR=$(cargo metadata --locked --no-deps --format-version 1 |
  python3 -c 'import json, sys; print(json.load(sys.stdin)["build_directory"])')
export CARGO_BUILD_BUILD_DIR

# try NAME SOURCE...
try() {
  # A number that no build has had keeps cargo from taking an earlier build of labrun for this one.
  local name afresh=()
  for name in labrun labrun-core labrun-engine; do
    afresh+=(--config "profile.dev.package.$name.codegen-units=$(date +%s)" --config "profile.dev.package.$name.incremental=false")
  done
  cargo install --debug --locked --root "$scratch/$1" --target-dir "$scratch/target" --color never "${afresh[@]}" "${@:2}" 2>&1 |
    tee "$scratch/log"
  [ "$(grep -c 'Compiling labrun' "$scratch/log")" = 3 ] || { echo "labrun was not built from the $1 source"; exit 1; }
  rm -rf "$scratch/source" "$scratch/target"
  (cd "$scratch" && LABRUN=$scratch/$1/bin/labrun "$live")
}

cargo package --quiet --locked --allow-dirty --no-verify --workspace --target-dir "$scratch/target"
for name in labrun labrun-core labrun-engine; do
  mkdir -p "$scratch/source/$name"
  tar -xf "$scratch/target/package/$name"-[0-9]*.crate -C "$scratch/source/$name" --strip-components=1 --touch
done
# The two inner packages are in no registry, so cargo is told where they are.
inner=()
for name in labrun-core labrun-engine; do
  inner+=(--config "patch.crates-io.$name.path='$scratch/source/$name'")
done
cargo update --quiet --offline --manifest-path "$scratch/source/labrun/Cargo.toml" "${inner[@]}" --workspace
try package --path "$scratch/source/labrun" "${inner[@]}"

mkdir "$scratch/source"
git ls-files -z | tar --null -cf - -T - | tar -xf - -C "$scratch/source"
git -C "$scratch/source" init --quiet
git -C "$scratch/source" add --all --force
git -C "$scratch/source" -c user.name=ci -c user.email=ci@lab.invalid -c commit.gpgSign=false commit --quiet -m Source
try git --git "file://$scratch/source"
