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

# argo_apply FILE: gives an Application just the settings in the file, and waits for any sync that its old ones began.
argo_apply() {
  local wanted name
  wanted=$(argo_json "$1")
  name=$(jq --raw-output .metadata.name <<<"$wanted")
  kubectl --namespace argocd apply --filename "$1"
  # An apply leaves whatever was set in another way, such as by `argocd app set`.
  kubectl --namespace argocd patch application "$name" --type json \
    --patch "$(jq '[{op: "replace", path: "/spec", value: .spec}]' <<<"$wanted")" >/dev/null
  kubectl --namespace argocd patch application "$name" --type merge \
    --patch "$(jq '{metadata: {annotations: .metadata.annotations | {"argocd.argoproj.io/compare-options"}}}' <<<"$wanted")" >/dev/null
  argo_await "no sync is running" argo_is_idle "$name"
}

# argo_is_idle APPLICATION: whether no sync is running. One that has failed would be retried for minutes, so it is ended.
argo_is_idle() {
  if argo_holds '.operation == null' --namespace argocd application "$1"; then return 0; fi
  if argo_holds '.status.operationState | .phase == "Running" and .retryCount > 0' --namespace argocd application "$1"; then
    argocd app terminate-op "$1" >/dev/null
  fi
  return 1
}

# argo_push FILE...: copies the files to the top of the repository, commits them and pushes.
argo_push() {
  local file
  cp -- "$@" "$REPO"
  # An exported Deployment has its controller's count of rollouts. In Git, that would be out of sync after the next one.
  for file; do
    if grep --quiet --fixed-strings deployment.kubernetes.io/revision -- "$file"; then
      kubectl annotate --local --filename "$file" deployment.kubernetes.io/revision- --output yaml >"$REPO/${file##*/}"
    fi
  done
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
    and (.status.sync.status == \"Synced\" or (.status.operationState | .syncResult.revision == \"$head\" and .phase != \"Running\")
      or (.status.operationState | .operation.sync.revision == \"$head\" and .retryCount > 0))" \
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

# argo_expect_pushed FILE [RELEASE]: a check that the newest image of a release was pushed with the replicas and resources
# of the Deployment in the file. By default the release is the file's image.
argo_expect_pushed() {
  local wanted release origin commits found pushed
  local gist='select(.kind == "Deployment") | .spec
    | {image: .template.spec.containers[0].image, rest: [.replicas, [.template.spec.containers[]? | .resources // {}]]}'
  wanted=$(argo_json "$1" | jq --slurp "map($gist)[0]") || wanted=null
  release=${2:-$(jq --raw-output .image <<<"$wanted")}
  origin=$(git -C "$REPO" remote get-url origin)
  # The reflog still has what a forced push replaced.
  mapfile -t commits < <({ git -C "$origin" rev-list --walk-reflogs main; git -C "$origin" rev-list main; } | awk '!seen[$0]++')
  pushed=$({ git -C "$origin" grep --files-with-matches --fixed-strings -e "$release" "${commits[@]}" || true; } |
    while IFS= read -r found; do git -C "$origin" show "$found" | argo_json - | jq "$gist" || true; done |
    jq --slurp --arg release "$release" 'map(select("\(.image)." | startswith("\($release).")))')
  if jq --exit-status --argjson wanted "$wanted" '.[0].image as $newest | any(. == $wanted + {image: $newest})' <<<"$pushed" >/dev/null; then
    return 0
  fi
  echo "$1 is not the Deployment that brought $(jq --raw-output --arg release "$release" '.[0].image // $release' <<<"$pushed") into Git." \
    "Give the file an image tag that you have not used yet, and ship it as it is now."
  return 1
}
