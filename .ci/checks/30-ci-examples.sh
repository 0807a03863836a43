#!/usr/bin/env bash
# The set-ups in examples/ci: lints them, and runs their grading commands on real submissions.
set -euo pipefail

examples=$PWD/examples/ci
complete=$(realpath ../shared/acceptance/complete)
labrun=$(realpath "${LABRUN:?}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} XDG_STATE_HOME=$scratch/state LAB=op-scale
mkdir "$scratch/bin"
ln -s "$labrun" "$scratch/bin/labrun"
PATH=$scratch/bin:$PATH

actionlint "$examples"/github/*.yml
shellcheck "$examples"/gradescope/*

# hand_in DIR: the finished lab, with one wrong answer in step 3.
hand_in() {
    mkdir -p "$1"
    cp "$complete"/* "$1"
    chmod -R u+w "$1"
    printf 'spec.replicas=4\nstatus.replicas=0\n' >"$1/after-scale.txt"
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
hand_in "$AUTOGRADER/submission"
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

echo "GitLab"
git init --quiet
git add .
git -c user.name=learner -c user.email=learner@example.com commit --quiet --message "Do the lab"
exits 1 env CI_PROJECT_NAME=ada TMPDIR="$scratch" bash -ec "$(sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$examples/gitlab/gitlab-ci.yml")"
holds junit.xml '<testsuite name="ada" tests="8" .*errors="0" failures="1"'

echo "GitHub, a class"
hand_in "$scratch/class/submissions/ada"
hand_in "$scratch/class/submissions/bo/unpacked"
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
