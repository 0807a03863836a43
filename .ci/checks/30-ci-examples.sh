#!/usr/bin/env bash
# The GitHub Action and the set-ups in examples/ci: lints them, and runs them on the sample class with stand-ins for their hosts.
set -euo pipefail

project=$PWD examples=$PWD/examples/ci class=$PWD/examples/class
labrun=$(realpath "${LABRUN:?}")
python=$(.ci/python-tools .ci/requirements.txt)/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} XDG_STATE_HOME=$scratch/state

actionlint=$XDG_CACHE_HOME/labrun-ci/actionlint
[ -x "$actionlint/bin/actionlint" ] || micromamba create -q -y -p "$actionlint" -c conda-forge actionlint
"$actionlint/bin/actionlint" "$examples"/github/*.yml .github/workflows/*.yml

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

# Unpacks what a learner with one wrong answer, in step 3, commits or uploads.
hand_in() {
    "$python" -m zipfile --extract "$class/s1002.zip" "$1"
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
exits 3 env LABRUN_PROGRAMS="$AUTOGRADER/results" ./run_autograder
[[ ! -e results/results.json ]] || { echo "a broken environment left results.json"; exit 1; }

echo "GitLab, on a kernel without Landlock"
hand_in "$scratch/repository"
cd "$scratch/repository"
git init --quiet
git add .
git -c user.name=learner -c user.email=learner@example.com commit --quiet --message "Do the lab"
exits 1 env PATH="${labrun%/*}:$PATH" LAB=op-scale CI_PROJECT_NAME=s1002 TMPDIR="$scratch" "$python" "$project/.ci/hosts/without_landlock.py" \
    bash -ec "$(sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$examples/gitlab/gitlab-ci.yml")"
holds "$scratch/log" 'not fully confined'
holds junit.xml '<testsuite name="s1002" tests="8" .*errors="0" failures="1"'

export GITHUB_STEP_SUMMARY=$scratch/summary.md GITHUB_SERVER_URL=file://$scratch/github
release=$scratch/github/course/labrun/releases/download/v1.2.3
mkdir -p "$release"
tar --create --use-compress-program 'gzip -1' --file "$release/labrun-x86_64-linux.tar.gz" --transform 's|.*|labrun/labrun|' -C "${labrun%/*}" "${labrun##*/}"
(cd "$release" && sha256sum ./*.gz | sed 's| \./| |' >SHA256SUMS)

# job WORKFLOW JOB [EXPRESSION=VALUE...]
job() {
    "$python" "$project/.ci/hosts/github.py" "$1" "$2" github.action_repository=course/labrun github.action_ref=v1.2.3 "${@:3}"
}

echo "GitHub, one submission"
exits 1 job "$examples/github/submission.yml" grade
holds "$scratch/log" '^::error file=after-scale.txt,line=2,title=3\. '
holds "$scratch/log" '^output exit-code=1$'
holds "$GITHUB_STEP_SUMMARY" '^## op-scale: 70/80'
rm hand-in.labrun
exits 1 job "$examples/github/submission.yml" grade
holds "$scratch/log" 'labrun submit'
holds "$GITHUB_STEP_SUMMARY" '^## op-scale: 0/80'

echo "GitHub, a class"
mkdir -p "$scratch/class/submissions"
cd "$scratch/class"
exits 2 job "$examples/github/class.yml" grade
holds "$scratch/log" 'no submission matches submissions/\*'
# shellcheck disable=SC2016
hand_in 'submissions/--a b $(touch ran)/unpacked'
cp "$class/s1002.zip" submissions
exits 0 job "$examples/github/class.yml" grade
holds "$scratch/log" '^::error file=submissions/--a b .\(touch ran\)/unpacked/after-scale.txt,line=2,'
holds class.csv '^s1002,failed,70,80,.*same uid as those of --a b'
holds class.html '<dt>expected</dt>'
[[ ! -e ran ]]

echo "GitHub, a class in shards"
rm class.*
sharded=$examples/github/class-in-shards.yml
exits 0 job "$sharded" grade matrix.shard=1 strategy.job-total=2
exits 2 job "$sharded" merge
exits 0 job "$sharded" grade matrix.shard=2 strategy.job-total=2
exits 0 job "$sharded" merge
holds class.csv '^s1002,failed,70,80,.*same uid as those of --a b'

echo "GitHub, testing a scenario"
cp -r "$project/tests/scenarios/bakery" my-lab
exits 0 job "$examples/github/test-lab.yml" test
holds "$scratch/log" 'proved'

echo "GitHub, with a release that is missing or damaged"
exits 3 job "$sharded" merge github.action_ref=v9.9.9
holds "$scratch/log" 'v9.9.9/SHA256SUMS could not be downloaded'
echo >>"$release/labrun-x86_64-linux.tar.gz"
exits 3 job "$sharded" merge
holds "$scratch/log" 'does not match SHA256SUMS'

echo "GitHub, from source, with a stand-in for rustup that copies labrun"
mkdir "$scratch/bin"
cat >"$scratch/bin/rustup" <<END
#!/bin/sh
[ "\$1" = run ] || exit 0
grep -q '^name = "labrun"' Cargo.toml || exit
until [ "\$1" = --root ]; do shift; done
install -D "$labrun" "\$2/bin/labrun"
END
chmod +x "$scratch/bin/rustup"
PATH=$scratch/bin:$PATH exits 0 job "$sharded" merge github.action_ref=main
