#!/usr/bin/env bash
# Stands before kubectl while `labrun test` solves a step, and does a plain apply of the step's manifests in another way.
# WAY names the way, WAY_KUBECTL the real program, and WAY_FILES the manifests, one on each line.
# Each manifest that was done in that way is added to the file WAY_LOG.
set -euo pipefail
as_given=("$@") flags=() files=() command=''
while (($#)); do
  case $1 in
    apply) command=$1 ;;
    -n | --namespace) flags+=("$1" "${2-}") && shift ;;
    --namespace=*) flags+=("$1") ;;
    -f | --filename) files+=("${2-}") && shift ;;
    --filename=*) files+=("${1#*=}") ;;
    *) exec "$WAY_KUBECTL" "${as_given[@]}" ;;
  esac
  shift || break
done
[[ $command && ${#files[@]} -gt 0 ]] || exec "$WAY_KUBECTL" "${as_given[@]}"

real() { "$WAY_KUBECTL" ${flags[@]+"${flags[@]}"} "$@"; }

# Patches each part of each object to what the file has.
patch() {
  local object operations
  real patch --local --filename "$1" --type merge --patch '{}' --output json | jq --compact-output . |
    while read -r object; do
      operations=$(jq '[(del(.apiVersion, .kind, .metadata, .status) | to_entries[] | {path: "/\(.key)", value}),
        (("labels", "annotations") as $part | {path: "/metadata/\($part)", value: (.metadata[$part] // {})})]
        | map({op: "add"} + .)' <<<"$object")
      real patch --filename - --type json --patch "$operations" <<<"$object" || exit
    done
}

export_to() {
  local object
  # Controllers get a moment to write their part.
  sleep 0.5
  object=$(real get --filename "$1" --output yaml) && printf '%s\n' "$object" >"$1"
}

in_another_way() {
  local is_new=true
  if real get --filename "$1" >/dev/null 2>&1; then is_new=false; fi
  case $WAY/$is_new in
    create/true) real create --filename "$1" ;;
    replace/true) real create --filename "$1" && real replace --filename "$1" ;;
    replace/false) real replace --filename "$1" ;;
    server-side/*) real apply --server-side --force-conflicts --filename "$1" ;;
    export/true) real create --filename "$1" && export_to "$1" ;;
    export/false) patch "$1" && export_to "$1" ;;
    *) false ;;
  esac
}

for file in "${files[@]}"; do
  if grep --quiet --line-regexp --fixed-strings -e "${file#./}" <<<"$WAY_FILES" && in_another_way "$file"; then
    echo "${file#./}" >>"$WAY_LOG"
  else
    # Where the API server refuses a way, a learner falls back on apply too.
    real apply --filename "$file"
  fi
done
