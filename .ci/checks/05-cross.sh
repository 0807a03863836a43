#!/usr/bin/env bash
# usage: .ci/checks/05-cross.sh [--link]
# labrun compiles without a warning for macOS and for Arm Linux, with zig as the C compiler.
# That stops short of machine code for the Rust. --link goes on to link the Arm Linux program, and runs it under QEMU.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/labrun-ci
tools=$(.ci/python-tools release/requirements.txt)
# conda-forge lacks some targets' standard libraries for some versions of Rust, but it has the source of each.
rust=$(rustc --version | cut -d' ' -f2)
library=$cache/rust-src-$rust/lib/rustlib/src/rust/library
[ -d "$library" ] || micromamba create -q -y -p "$cache/rust-src-$rust" -c conda-forge --no-deps "rust-src=$rust"

# In a folder of its own, since RUSTC_BOOTSTRAP would make Cargo rebuild the macros that the other builds use.
cross() {
  CARGO_TARGET_DIR=target/cross PATH=$tools:$PATH RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$library \
    cargo-zigbuild "$1" --locked --quiet -Zbuild-std --config .ci/cross.toml "${@:2}"
}

cross clippy --target aarch64-apple-darwin --target aarch64-unknown-linux-gnu -- -D warnings
[ "${1-}" = --link ] || exit 0

cross clippy --target x86_64-apple-darwin -- -D warnings
cross build --target aarch64-unknown-linux-gnu
if ! command -v qemu-aarch64 >/dev/null || [ ! -d /usr/aarch64-linux-gnu/lib ]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq qemu-user libc6-arm64-cross
fi
arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu target/cross/aarch64-unknown-linux-gnu/debug/labrun)
diff <("${arm[@]}" list) <("${LABRUN:?}" list)
"${arm[@]}" lint op-scale
