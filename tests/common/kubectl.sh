# shellcheck shell=bash
# Functions for the scripts that tests run in a lab's cluster.

# becomes TEXT COMMAND...: waits until the command prints the text, with its lines joined by spaces.
becomes() {
  local got deadline=$((SECONDS + 120))
  until got=$("${@:2}" 2>&1 | xargs -d '\n') && [ "$got" = "$1" ]; do
    ((SECONDS < deadline)) || { echo "${*:2} printed '$got', not '$1'" >&2; return 1; }
    sleep 0.3
  done
}

# refused TEXT ARGUMENT...: kubectl fails, and says the text.
refused() {
  local got
  if got=$(timeout 120 kubectl "${@:2}" 2>&1 </dev/null) || [[ $got != *"$1"* ]]; then
    echo "kubectl ${*:2} printed '$got', and did not fail with '$1'" >&2
    return 1
  fi
}

field() { kubectl get "${@:2}" -o jsonpath="{$1}"; }
