name: labrun
description: Grade Kubernetes lab work, or test a lab, on a real control plane
branding: { icon: check-circle, color: blue }

inputs:
  command:
    description: "`grade`, `test`, or `install` to only put labrun on the PATH of later steps"
    default: grade
  lab:
    description: A built-in lab's name, or the path of a lab. `test` also takes a folder of Killercoda scenarios
    default: ""
  submissions:
    description: What `grade` grades, with one path or pattern on each line
    default: "."
  args:
    description: More arguments for the command, separated by spaces or lines. Put one that has spaces in quotes. Nothing is expanded
    default: ""
  release-url:
    description: >-
      The address of a folder with a release's files. By default, the action uses its own repository's release if it is
      named by a version tag, and otherwise builds labrun from source and caches it
    default: ""

outputs:
  exit-code:
    description: 0 if everything passed, 1 if work fell short, 2 for bad usage or a broken lab, 3 if the environment failed
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/choose-source.sh"'
      env:
        RELEASE_URL: ${{ inputs.release-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - id: cache
      if: steps.source.outputs.cache-key != ''
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.source.outputs.cache-key }}
        path: ${{ steps.source.outputs.folder }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install.sh"'
      env:
        RELEASE_URL: ${{ steps.source.outputs.release-url }}
        FOLDER: ${{ steps.source.outputs.folder }}
    # Saved here because a job that fails, as a learner's does until the lab is done, saves no cache at its end.
    - if: steps.source.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.source.outputs.cache-key }}
        path: ${{ steps.source.outputs.folder }}
    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LAB: ${{ inputs.lab }}
        INPUT_SUBMISSIONS: ${{ inputs.submissions }}
        INPUT_ARGS: ${{ inputs.args }}
