#!/usr/bin/env bash
# usage: action/download.sh URL FOLDER
# Downloads the release whose files are under URL, verifies its checksum, and puts the program in FOLDER.
set -euo pipefail

url=${1:?usage: action/download.sh URL FOLDER} folder=${2:?usage: action/download.sh URL FOLDER}
archive=labrun-x86_64-linux.tar.gz
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() {
  echo "cannot install labrun: $1" >&2
  exit 3
}

[ "$(uname -sm)" = "Linux x86_64" ] || fail "releases are built for Linux x86_64, and this is $(uname -sm)"
for file in SHA256SUMS "$archive"; do
  curl --fail --silent --show-error --location --retry 4 --output "$scratch/$file" --url "$url/$file" ||
    fail "$url/$file could not be downloaded. The release must exist, and need no sign-in"
done
(cd "$scratch" && grep " $archive\$" SHA256SUMS | sha256sum --check --quiet) || fail "$archive does not match SHA256SUMS"
mkdir -p "$folder"
tar --extract --file "$scratch/$archive" --directory "$folder" --strip-components=1 labrun/labrun
