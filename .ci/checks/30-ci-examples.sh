#!/usr/bin/env bash
# The set-ups in examples/ci: lints them, and runs their grading commands on real submissions.
set -euo pipefail

examples=$PWD/examples/ci
learner=$(realpath ../shared/acceptance/learner.sh)
labrun=$(realpath "${LABRUN:?}")
scratch=$(mktemp -d)
trap '"$labrun" stop --delete --dir "$scratch/work" 2>/dev/null || true; rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} XDG_STATE_HOME=$scratch/state LAB=op-scale
mkdir "$scratch/bin"
ln -s "$labrun" "$scratch/bin/labrun"
PATH=$scratch/bin:$PATH

actionlint "$examples"/github/*.yml
shellcheck "$examples"/gradescope/*

# The lab is done once, with one wrong answer in step 3.
work=$scratch/work
labrun start "$LAB" --dir "$work" --no-shell >/dev/null
labrun exec --dir "$work" -- bash "$learner" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
printf 'spec.replicas=4\nstatus.replicas=0\n' >"$work/after-scale.txt"
labrun submit --dir "$work" --git --output "$scratch/hand-in.zip" >/dev/null
labrun stop --delete --dir "$work"

# hand_in DIR: what that learner commits.
hand_in() {
    mkdir -p "$1"
    cp -r "$work/." "$1"
}

# exits CODE COMMAND...
exits() {
    local code=0
    "${@:2}" >"$scratch/log" 2>&1 || code=$?
    [[ $code == "$1" ]] || { cat "$scratch/log"; echo "exit $code, not $1: ${*:2}"; exit 1; }
}

# holds FILE PATTERN
holds() {
    grep -Eq -- "$2" "$1" || { cat "$1"; echo "$1 does not match $2"; exit 1; }
}

echo "Gradescope"
export AUTOGRADER=$scratch/autograder
mkdir -p "$AUTOGRADER/results"
cp -r "$examples/gradescope" "$AUTOGRADER/source"
cp "$labrun" "$AUTOGRADER/source/labrun"
cp "$examples/gradescope/run_autograder" "$AUTOGRADER"
# Gradescope unpacks an uploaded zip.
python3 -m zipfile --extract "$scratch/hand-in.zip" "$AUTOGRADER/submission"
cd "$AUTOGRADER"
exits 0 source/setup.sh
exits 0 ./run_autograder
holds results/results.json '^  "score": 70,'
exits 3 env LABRUN_PROGRAMS="$scratch/bin" ./run_autograder
[[ ! -e results/results.json ]] || { echo "a broken environment left results.json"; exit 1; }

echo "GitHub, one submission"
export GITHUB_STEP_SUMMARY=$scratch/summary.md
hand_in "$scratch/repository"
cd "$scratch/repository"
exits 1 bash -ec "$(sed -n 's/^ *run: \(labrun grade .*\)/\1/p' "$examples/github/submission.yml")"
holds "$scratch/log" '^::error file=after-scale.txt,line=1,title=3\. '
holds "$GITHUB_STEP_SUMMARY" '^## op-scale: 70/80'
mv hand-in.labrun "$scratch"
exits 1 bash -ec "$(sed -n 's/^ *run: \(labrun grade .*\)/\1/p' "$examples/github/submission.yml")"
holds "$scratch/log" 'labrun submit'
holds "$GITHUB_STEP_SUMMARY" '^## op-scale: 0/80'
mv "$scratch/hand-in.labrun" .

echo "GitLab"
git init --quiet
git add .
git -c user.name=learner -c user.email=learner@example.com commit --quiet --message "Do the lab"
exits 1 env CI_PROJECT_NAME=ada TMPDIR="$scratch" bash -ec "$(sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$examples/gitlab/gitlab-ci.yml")"
holds junit.xml '<testsuite name="ada" tests="8" .*errors="0" failures="1"'

echo "GitHub, a class"
hand_in "$scratch/class/submissions/bo/unpacked"
cp "$scratch/hand-in.zip" "$scratch/class/submissions/ada.zip"
cd "$scratch/class"
exits 0 bash -ec "$(sed -n '/mkdir -p reports/,/--format github/p' "$examples/github/class.yml")"
holds "$scratch/log" '^::error file=submissions/bo/unpacked/after-scale.txt,line=1,'
holds reports/class.csv '^ada,failed,70,80,.*same uid as those of bo'
holds reports/class.html '<dt>expected</dt>'

echo "GitHub, a class in shards"
sharded() { sed -n "s/^ *run: \(labrun $1 .*\)/\1/p" "$examples/github/class-in-shards.yml"; }
exits 0 env SHARD=1 SHARDS=2 bash -ec "$(sharded grade)"
exits 2 bash -ec "$(sharded report)"
exits 0 env SHARD=2 SHARDS=2 bash -ec "$(sharded grade)"
exits 0 bash -ec "$(sharded report)"
holds class.csv '^ada,failed,70,80,.*same uid as those of bo'
