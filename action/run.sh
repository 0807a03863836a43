#!/usr/bin/env bash
# Runs the action's command. Inputs arrive as variables and are never run as shell code, since learners choose file names.
set -euo pipefail
trap 'echo "exit-code=$?" >>"$GITHUB_OUTPUT"' EXIT

refuse() {
  echo "labrun action: $1" >&2
  exit 2
}

case $INPUT_COMMAND in
install) exit ;;
grade | test) ;;
*) refuse "command must be grade, test or install" ;;
esac
[[ -n $INPUT_LAB ]] || refuse "lab must name the lab to $INPUT_COMMAND"

words=$(xargs -r printf '%s\n' <<<"${INPUT_ARGS//$'\\\n'/ }") || refuse "args has a quote that is not closed"
args=()
[[ -z $words ]] || mapfile -t args <<<"$words"

submissions=()
if [[ $INPUT_COMMAND == grade ]]; then
  shopt -s nullglob
  while read -r pattern; do
    [[ -n $pattern ]] || continue
    # With no separator, a pattern is expanded and never split.
    # shellcheck disable=SC2206
    IFS='' matches=($pattern)
    unset IFS
    [[ ! -e $pattern ]] || matches=("$pattern")
    ((${#matches[@]})) || refuse "no submission matches $pattern"
    submissions+=("${matches[@]}")
  done <<<"${INPUT_SUBMISSIONS//$'\r'/}"
fi

labrun "$INPUT_COMMAND" "${args[@]}" -- "$INPUT_LAB" "${submissions[@]}"
