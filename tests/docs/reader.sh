# shellcheck shell=bash
# Does what a person at the terminal would, so that a page's commands can run as one script.

labrun() {
  local code=0
  echo "\$ labrun $*" >&2
  if [ "$1" = serve ]; then
    serve_briefly "$@"
    return
  fi
  command labrun "$@" || code=$?
  case $1:$code in
  start:0) enter_lab_shell "$@" ;;
  # Some of the sample work falls short. The test looks at what was printed.
  grade:1 | report:1 | class:1 | finish:1) ;;
  *) return "$code" ;;
  esac
}

# Waits for the instructor's link, and presses Ctrl-C. The port is any free one on loopback, whatever the page says.
serve_briefly() {
  local args=() said server
  while (($#)); do
    if [ "$1" = --listen ]; then shift; else args+=("$1"); fi
    shift
  done
  said=$(mktemp)
  env labrun "${args[@]}" --listen 127.0.0.1:0 >"$said" &
  server=$!
  until grep "^Instructor's link" "$said"; do
    kill -0 "$server"
    sleep 0.1
  done
  kill "$server"
  wait "$server" || true
}

# Leaves the lab shell, and not this one.
exit() {
  unset KUBECONFIG
}

# With no terminal, `start` opens no shell.
enter_lab_shell() {
  local exports
  [[ " $* " != *" --no-shell "* ]] || return 0
  exports=$(command labrun env)
  eval "$exports"
}
