#!/usr/bin/env bash
# Every built-in lab lints, and those without add-ons pass `labrun test --mutate` under one seed. --long tests every lab and seed.
set -euo pipefail
export LONG=${1-}
labs=$(LABRUN_PATH='' "$LABRUN" list | cut -d' ' -f1)
[ -n "$labs" ]
for lab in $labs; do
  "$LABRUN" lint "$lab"
done

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
prove() {
  local status=0 flags=(--mutate --seed 1)
  if [ "$LONG" = --long ]; then
    flags=(--mutate)
  elif grep -qE '^needs:' "labs/$1/lab.yaml"; then
    # These take from three minutes to over ten each.
    return
  fi
  "$LABRUN" test "$1" "${flags[@]}" --jobs 2 >"$2/$1.out" 2>"$2/$1.err" || status=$?
  printf '\n-- %s (%d s)\n%s\n' "$1" "$SECONDS" "$(cat "$2/$1.out")"
  ((status == 0)) || { tail -n 30 "$2/$1.err"; return 1; }
}
export -f prove
# A lab spends much of its time waiting for controllers, so two run at once.
xargs -P 2 -I{} bash -c 'prove "$@"' prove {} "$logs" <<<"$labs"
