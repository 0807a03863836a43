# shellcheck shell=bash
# Functions for a lab's scripts, which load them with: source "$ARGOCD_FUNCTIONS"
# Each waits for a condition, never for a time, and bears being run twice.

# argo_await WHAT COMMAND...: runs the command until it succeeds.
argo_await() {
  local what=$1 deadline=$((SECONDS + 90))
  shift
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "Gave up waiting until $what." >&2
      return 1
    fi
    sleep 0.3
  done
}

# argo_holds FILTER ARGUMENT...: whether a jq filter is true of what `kubectl get` gives.
argo_holds() {
  kubectl get "${@:2}" --ignore-not-found --output json | jq --exit-status --null-input "first(inputs) | $1" >/dev/null
}

# argo_json FILE [PATCH]: a manifest as JSON, with a merge patch if one is given.
argo_json() {
  kubectl patch --local --filename "$1" --type merge --patch "${2:-"{}"}" --output json
}

# argo_await_replicas DEPLOYMENT COUNT: waits until it has at least so many.
argo_await_replicas() {
  argo_await "$1 has $2 replicas" argo_holds ".spec.replicas >= $2" deployment "$1"
}

# argo_apply FILE: applies an Application, and waits for any sync that its old settings began.
argo_apply() {
  kubectl --namespace argocd apply --filename "$1"
  argo_await "no sync is running" argo_holds '.operation == null' --namespace argocd --filename "$1"
}

# argo_push FILE...: copies the files to the top of the repository, commits them and pushes.
argo_push() {
  cp -- "$@" "$REPO"
  git -C "$REPO" add -- "${@##*/}"
  git -C "$REPO" commit --quiet --allow-empty --message "Update ${*##*/}" -- "${@##*/}"
  git -C "$REPO" push --quiet --force origin HEAD:main
}

# argo_sync APPLICATION: syncs the newest commit, or waits until the Application has done so by itself.
argo_sync() {
  local head
  if argo_holds '.spec.syncPolicy.automated | . == null or .enabled == false' --namespace argocd application "$1"; then
    argocd app sync "$1" --timeout 90 >/dev/null
    return
  fi
  head=$(git -C "$REPO" rev-parse HEAD)
  argo_await "$1 has synced the newest commit" argo_holds ".status.sync.revision == \"$head\"
    and (.status.sync.status == \"Synced\" or (.status.operationState | .syncResult.revision == \"$head\" and .phase != \"Running\"))" \
    --namespace argocd application "$1"
}

# argo_release NAME COUNT FILE...: ships the files through the Application NAME.
# The first holds the Deployment NAME, which an autoscaler must have brought to COUNT replicas before and after.
argo_release() {
  local name=$1 count=$2 has_image again=false
  shift 2
  has_image=".spec.template.spec.containers[0].image == $(argo_json "$1" | jq '.spec.template.spec.containers[0].image')"
  argo_await_replicas "$name" "$count"
  if argo_holds "$has_image" deployment "$name"; then again=true; fi
  argo_push "$@"
  # A release is known by the arrival of its image, so one that is already there must make way.
  if $again; then kubectl set image "deployment/$name" "*=$name:rolled-back"; fi
  argo_sync "$name"
  if $again; then argo_await "the image of $name is back" argo_holds "$has_image" deployment "$name"; fi
  argo_await_replicas "$name" "$count"
}

# argo_await_flaps DEPLOYMENT: waits until its spec has changed and changed back twice more.
argo_await_flaps() {
  local generation
  generation=$(kubectl get deployment "$1" --output 'jsonpath={.metadata.generation}')
  argo_await "$1 has flapped" argo_holds ".metadata.generation >= $generation + 4" deployment "$1"
}

# argo_expect_pushed FILE: a check that the newest commit to bring a Deployment's image has the spec in the file.
argo_expect_pushed() {
  local wanted image commit found
  wanted=$(argo_json "$1" | jq --slurp 'map(select(.kind == "Deployment"))[0].spec') || wanted=null
  image=$(jq --raw-output '.template.spec.containers[0].image' <<<"$wanted")
  for commit in $(git -C "$REPO" log --format=%H -S"$image" origin/main); do
    found=$(git -C "$REPO" grep --files-with-matches --fixed-strings -e "$image" "$commit" | sed -n 1p) || continue
    if git -C "$REPO" show "$found" | argo_json - |
      jq --exit-status --slurp --argjson wanted "$wanted" 'any(.spec == $wanted)' >/dev/null; then
      return 0
    fi
    break
  done
  echo "$1 is not the Deployment that brought $image into Git. Give it a new tag, and ship it as it is now."
  return 1
}
