#!/usr/bin/env bash
# The Gradescope example marks a hand-in, and the same files alone, in Gradescope's default 768 MB and half a core.
set -euo pipefail
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir "$root/results"
cp -r examples/ci/gradescope "$root/source"
cp "$LABRUN" "$root/source/labrun"
"$LABRUN" setup op-scale --copy-to "$root/programs"
python3 -m zipfile --extract examples/class/s1002.zip "$root/submission"
docker import -c 'ENV PATH=/usr/bin:/bin' "$DEBIAN_ROOT" debian >/dev/null

in_container() {
  # Files that this machine has cached would not count against the container's memory.
  sync
  find "$root" -type f -exec dd if={} iflag=nocache count=0 status=none \;
  SECONDS=0
  docker run --rm --network none --memory 768m --memory-swap 768m --cpus 0.5 --volume "$root:/autograder" \
    --env LABRUN_PROGRAMS=/autograder/programs debian "/autograder/source/$1" >/dev/null
  echo "$1 took $SECONDS s"
}

in_container setup.sh
in_container run_autograder
grep '^  "score": 70,' "$root/results/results.json"

rm "$root/submission/hand-in.labrun" "$root/results/results.json"
sed -i 's/--require-hand-in//' "$root/source/settings.sh"
in_container run_autograder
grep '^  "score": 70,' "$root/results/results.json"
