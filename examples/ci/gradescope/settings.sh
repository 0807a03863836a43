# shellcheck shell=bash disable=SC2034
# Read by setup.sh and run_autograder, in the folder that the zip was unpacked to.

# A built-in lab's name, or the path of a lab folder in the zip, such as ./my-lab.
lab=op-scale

# More flags for `labrun grade`. Read docs/instructor/ci.md before adding --unconfined.
flags=(--require-hand-in)

export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$PWD/cache}
export XDG_STATE_HOME=${XDG_STATE_HOME:-$PWD/state}
