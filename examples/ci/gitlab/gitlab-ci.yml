# Grades the repository that it is in, on every push. Copy it to .gitlab-ci.yml in the learners' template.
# Learners run `labrun submit --git`, and commit hand-in.labrun with their files.
# Set the CI/CD variables LABRUN_GIT (labrun's Git URL) and LABRUN_REV (a commit) in the project or its group.
grade:
  image: rust:1
  timeout: 30m
  variables:
    LAB: op-scale
    # GitLab caches only what is inside the project, so the tools live there and the work is graded from a copy.
    CARGO_INSTALL_ROOT: $CI_PROJECT_DIR/.tools
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.tools/cache
  cache:
    key: labrun-$LABRUN_REV-$LAB
    paths: [.tools]
    when: always
  before_script:
    - export PATH="$CARGO_INSTALL_ROOT/bin:$PATH"
    - command -v labrun || cargo install --locked --git "${LABRUN_GIT:?}" --rev "${LABRUN_REV:?}" labrun
    - labrun setup "$LAB"
  script:
    - work="$(mktemp -d)/$CI_PROJECT_NAME"
    - git worktree add --quiet --detach "$work"
    # --unconfined lets the job run where the kernel lacks Landlock. The learner's script gains nothing by it here,
    # since they can edit this file too. Do not copy the flag to a job that grades other people's work.
    - labrun grade "$LAB" "$work" --require-hand-in --unconfined --format junit --output junit.xml --format text
  artifacts:
    when: always
    reports:
      junit: junit.xml
