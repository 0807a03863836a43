//! An instructor's commands: `new`, `schema`, `lint`, `test`, `eval`, and seeds.
#![allow(clippy::unwrap_used)]

mod common;

use std::fs;

use common::{Ran, User, copy_dir, edit, project};

/// A user with a small lab in the folder `lab`.
fn with_lab() -> User {
    let user = User::new();
    copy_dir(&project("tests/labs/settings"), &user.path("lab"));
    user
}

fn append(user: &User, path: &str, text: &str) {
    user.write(path, fs::read_to_string(user.path(path)).unwrap() + text);
}

/// The findings of one trial of `test --format json`.
fn findings(ran: &Ran, trial: &str) -> Vec<String> {
    let proof = ran.json();
    let trial = proof["trials"].as_array().unwrap().iter().find(|found| found["name"] == trial).unwrap();
    trial["findings"].as_array().unwrap().iter().map(|found| found["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn new_writes_over_nothing() {
    let user = User::new();
    let own = user.write("lab/lab.yaml", "mine");
    user.run(&["new", "lab"]).expect(2).says("nothing was written");
    user.run(&["new", "lab/lab.yaml"]).expect(2);
    assert_eq!(fs::read_to_string(own).unwrap(), "mine");
}

#[test]
fn a_new_lab_is_wired_to_the_schema() {
    let (user, stored) = (User::new(), "lab/.schema/lab.json");
    user.run(&["new", "lab"]).expect(0);
    let schema = user.run(&["schema"]).expect(0);
    assert_eq!(schema.stdout, fs::read_to_string(user.path(stored)).unwrap());
    assert_eq!(schema.json()["definitions"]["CheckEntry"]["additionalProperties"], false);
    assert!(fs::read_to_string(user.path("lab/lab.yaml")).unwrap().contains("$schema=.schema/lab.json"));
}

#[test]
fn lint_gives_every_problem_at_once() {
    let user = with_lab();
    let first = fs::read_to_string(user.path("lab/lab.yaml")).unwrap().lines().count();
    append(
        &user,
        "lab/lab.yaml",
        "      - { titel: a, that: saved != '' }
      - { title: b, that: 'saved ==' }
      - { title: c, that: savd == '' }
      - { title: d, that: len(saved) > 0 }
      - { title: '{{ color }}', that: saved != '' }
      - { use: acess }
      - { use: access, with: { user: a, can: [get pods], canot: [] } }
      - { title: e, script: probe.sh }
      - { title: f, that: 'writes.exists(e, e.eror != saved)' }
  - { id: empty, evidence: { pods: { object: { apiVersion: v1, kind: Pod } } } }
  - id: follow
    manifests: [{ path: a.yaml, objects: [Pod/a], apply: replay }]
    evidence: { seen: { timeline: { resource: pods, name: a, fields: { phase: status.phase } } } }
    checks: [{ title: g, that: 'seen.exists(w, w.now.phse == w.manger)' }]
",
    );
    edit(&user.path("lab/text/en/refusal.md"), "in `refusal.txt`", "somewhere");
    user.write("lab/text/de/lab.md", "# Titel\n");
    user.write("lab/steps/refusal/reply.sh", "echo $LAB_COLOR\n");
    edit(&user.path("lab/tests.yaml"), "[refusal/", "[refusl/");

    let mut ran = user.run(&["lint", "lab"]).expect(2);
    let by_line = [
        "unknown key `titel`",
        "this is not CEL",
        "`savd` is not evidence",
        "CEL has no such function as `len`",
        "the template is wrong",
        "there is no reusable check `acess`",
        "`access` has no parameter `canot`",
        "the lab's folder has no probe.sh",
        "an entry of a history has no field `eror`",
        "step `empty` has no check",
    ];
    for (line, words) in (first + 1..).zip(by_line) {
        ran = ran.says(&format!("lab/lab.yaml:{line}: {words}"));
    }
    ran.says("did you mean `title`?")
        .says("no check reads `pods`")
        .says("steps/empty/solve.sh is missing")
        .says("steps/follow/replay.sh is missing")
        .says("the timeline `seen` has no field `phse`")
        .says("an entry of a timeline has no field `manger`")
        .says("text/en/refusal.md never mentions refusal.txt")
        .says("text/de/create.md is missing")
        .says("rename it to replay.sh")
        .says("reply.sh:1: the lab sets no variable LAB_COLOR")
        .says("there is no step `refusl`");
}

#[test]
fn labs_on_the_search_path_go_by_name_and_a_broken_one_hides_no_other() {
    let user = User::new();
    user.run(&["new", "course/week-1"]).expect(0);
    user.write("course/week-2/lab.yaml", "format: [");
    let run = |args: &[&str]| Ran::from(user.command(args).env("LABRUN_PATH", "nowhere:course").output().unwrap());
    run(&["lint", "week-1"]).expect(0);
    run(&["lint", "week1"]).expect(2).says("did you mean");
    run(&["list"]).expect(0).says("week-1 2 steps").says("op-scale").says("week-2 is left out");
}

#[test]
fn grade_needs_a_seed_for_everyone_on_the_list() {
    let user = with_lab();
    user.write("class/ben/x", "");
    user.write("seeds.csv", "\u{feff}name,seed\r\nana,1\r\n");
    user.run(&["grade", "lab", "class/ben", "--seeds", "seeds.csv"]).expect(2).says("seeds.csv has no seed for ben");
}

#[test]
fn mutation_finds_the_holes_in_a_lab() {
    let user = with_lab();
    // Only `size` is checked in the cluster, so it and `owner` both take a replay to tell apart.
    edit(
        &user.path("lab/steps/create/solution/settings.yaml"),
        "data:\n  colour",
        "data:\n  size: big\n  owner: me\n  note: hi\n  colour",
    );
    edit(
        &user.path("lab/lab.yaml"),
        "as: applied } }\n    checks:\n",
        "as: applied } }\n      now: { object: { apiVersion: v1, kind: ConfigMap, name: settings } }\n    checks:\n      - { title: Size, actual: now.data.size, is: big }\n",
    );
    append(&user, "lab/steps/refusal/solve.sh", "echo done >>refusal.txt\n");
    append(&user, "lab/lab.yaml", "      - { title: Too strict, that: \"saved.endsWith('\\\\n')\" }\n");
    append(
        &user,
        "lab/tests.yaml",
        "  harmless: { replace: [{ file: refusal.txt, old: done, new: over }], fails: [refusal] }\nfree:\n  settings.yaml: [data.note, data.gone]\n",
    );

    let ran = user.run(&["test", "lab", "--mutate", "--seed", "1", "--format", "json"]).expect(1);
    assert_eq!(findings(&ran, "grade, seed 1"), [""; 0]);
    assert_eq!(findings(&ran, "variant made-up-error, seed 1"), [""; 0]);
    assert_eq!(findings(&ran, "variant harmless, seed 1"), ["step refusal passes, and it must fail"]);
    assert!(
        findings(&ran, "re-saving, seed 1")
            .contains(&"wrongly refused: refusal.txt without the last line break".to_owned())
    );
    assert_eq!(
        findings(&ran, "mutation, seed 1"),
        [
            "unnoticed: refusal.txt:2  `done` garbled",
            "tests.yaml calls `data.gone` free, and settings.yaml has no such value",
            "unnoticed: settings.yaml:8  data.owner: me → mf",
        ]
    );
}

#[test]
#[ignore = "it takes minutes, so .ci/long runs it"]
fn a_lab_that_lets_learners_copy_is_found_out() {
    let user = with_lab();
    edit(&user.path("lab/lab.yaml"), "choice: [amber, teal, violet, olive]", "name: hue");
    let test = || user.run(&["test", "lab", "--mutate", "--seed", "a", "--seed", "b"]);
    test().expect(0).says("✓ copying: the files of seed a fail under seed b (1 of 2 steps)");
    edit(&user.path("lab/lab.yaml"), r#"data: { colour: "{{ colour }}" }"#, "");
    test().expect(1).says("✗ copying").says("no check holds a learner to the values drawn");
}

#[test]
fn solve_shows_all_that_it_runs_and_eval_sees_what_check_does() {
    let user = with_lab();
    user.write("lab/say.sh", "#!/usr/bin/env bash\n# shellcheck disable=SC2086\necho $LAB_NAMESPACE\n");
    user.write("lab/steps/create/replay.sh", "bash \"$LAB_DIR/say.sh\"\n");
    user.start("./lab");
    let shown = r#"kubectl apply -f settings.yaml bash "$LAB_DIR/say.sh" $LAB_DIR/say.sh echo $LAB_NAMESPACE"#;
    user.run(&["solve", "1"]).expect(0).says(&format!("Commands {shown} Your values LAB_NAMESPACE=lab configmap"));

    // Step 1 was done on the cluster that the reset replaces.
    let uid = || user.run(&["eval", "1", "settings.metadata.uid"]).expect(0).stdout;
    let before = uid();
    user.run(&["reset", "2"]).expect(0);
    assert_eq!(uid(), before);
}

#[test]
fn a_step_that_is_already_done_and_a_broken_expression_are_the_labs_fault() {
    let user = with_lab();
    append(&user, "lab/lab.yaml", "      - { title: Broken, that: saved + 1 > 0 }\n");
    append(
        &user,
        "lab/lab.yaml",
        "  - id: gift\n    evidence: { all: { object: { apiVersion: v1, kind: Namespace } } }\n    checks: [{ title: Any, that: size(all) > 0 }]\n",
    );
    user.write("lab/text/en/gift.md", "# Do nothing\n");
    user.write("lab/steps/gift/solve.sh", "true\n");
    let test = || user.run(&["test", "lab", "--seed", "1"]).expect(1);
    test().says("This is the lab's fault, not the learner's");
    edit(&user.path("lab/lab.yaml"), "saved + 1", "size(saved)");
    user.write("lab/steps/gift/solve.sh", "kubectl no-such-verb\n");
    test().says("step gift passes before it is done").says("the lab's steps/gift/solve.sh");
}
