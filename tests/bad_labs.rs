//! A lab that would take for ever, or all memory, is refused with its file and the cause.
#![allow(clippy::unwrap_used)]

mod common;

use std::os::unix::fs::symlink;

use common::User;

const STEP: &str = "id: a\n  files: [a.txt]\n  evidence: { a: { file: { path: a.txt, as: text } } }";
const CHECK: &str = "checks: [{ title: A, that: a != '' }]";

/// `rest` is what follows the namespace in `lab.yaml`.
fn user_with_lab(rest: &str, files: &[(&str, &str)]) -> User {
    let user = User::new();
    user.write("lab/lab.yaml", format!("format: 1\nid: a\nnamespace: a\n{rest}\n"));
    let usual = [("text/en/lab.md", "# A"), ("text/en/a.md", "# A\na.txt"), ("steps/a/solution/a.txt", "a")];
    for (path, text) in usual.iter().chain(files) {
        user.write(&format!("lab/{path}"), text);
    }
    user
}

#[track_caller]
fn assert_refused(rest: &str, files: &[(&str, &str)], file: &str, cause: &str) {
    let user = user_with_lab(rest, files);
    user.write("work/a.txt", "a");
    for args in [&["lint", "./lab"][..], &["grade", "./lab", "work"], &["start", "./lab", "--no-shell"]] {
        user.run(args).expect(2).says(file).says(cause);
    }
}

#[test]
fn the_lab_that_the_others_spoil_is_sound() {
    user_with_lab(&format!("steps:\n- {STEP}\n  {CHECK}"), &[]).run(&["lint", "./lab"]).expect(0);
}

#[test]
fn a_very_long_expression() {
    let steps = format!("steps:\n- {STEP}\n  checks: [{{ title: A, that: size(a){} > 0 }}]", " + 1".repeat(100_000));
    assert_refused(&steps, &[], "lab.yaml:8", "8000 characters");
}

#[test]
fn checks_that_use_themselves_or_one_another_many_times() {
    let uses = |name: &str| format!("format: 1\nabout: a\nchecks: [{}]", format!("{{ use: {name} }},").repeat(6));
    let steps = format!("steps:\n- {STEP}\n  checks: [{{ use: c0 }}]");
    assert_refused(&steps, &[("checks/c0.yaml", &uses("c0"))], "c0.yaml:3", "does not use itself");

    let mut chain: Vec<_> = (0..6).map(|n| (format!("checks/c{n}.yaml"), uses(&format!("c{}", n + 1)))).collect();
    let last = format!("format: 1\nabout: a\nevidence: {{ a: {{ file: {{ path: a.txt, as: text }} }} }}\n{CHECK}");
    chain.push(("checks/c6.yaml".to_owned(), last));
    let chain: Vec<_> = chain.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    assert_refused(&steps, &chain, "lab.yaml:8", "1000 checks in one step");
}

#[test]
fn loops_within_loops_in_a_template() {
    let text = format!("# A\n{}{}", "{% for i in range(end=9999) %}".repeat(3), "{% endfor %}".repeat(3));
    assert_refused(&format!("steps:\n- {STEP}\n  {CHECK}"), &[("text/en/a.md", &text)], "a.md:2", "too much work");
}

#[test]
fn variables_that_double() {
    let doubling: String = (1..60).map(|n| format!("  v{n}: {{ cel: v{0} + v{0} }}\n", n - 1)).collect();
    let rest = format!("variables:\n  v0: {{ name: a }}\n{doubling}steps:\n- {STEP}\n  {CHECK}");
    assert_refused(&rest, &[], "lab.yaml:", "value");
}

#[test]
fn many_expressions_that_are_each_within_their_own_limit() {
    let slow = "lists.range(500).all(i, lists.range(500).all(j, i + j >= 0))";
    let variables: String = (0..200).map(|n| format!("  v{n}: {{ cel: '{slow}' }}\n")).collect();
    assert_refused(&format!("variables:\n{variables}steps:\n- {STEP}\n  {CHECK}"), &[], "lab.yaml:", "too much work");
    let checks = format!("{{ title: A, if: '{slow}', that: a != '' }},").repeat(200);
    assert_refused(&format!("steps:\n- {STEP}\n  checks: [{checks}]"), &[], "lab.yaml:8", "too much work");
}

#[test]
fn points_that_overflow() {
    let step = format!("- {STEP}\n  points: 4294967295\n  {CHECK}\n");
    let rest = format!("steps:\n{step}{}", step.replace("id: a", "id: b"));
    assert_refused(&rest, &[("text/en/b.md", "# B")], "lab.yaml:8", "add up to more than");
}

#[test]
fn aliases_are_allowed_up_to_their_limit() {
    let lab = |count: usize| {
        format!("variables: {{ v: {{ choice: [&a 1{}] }} }}\nsteps:\n- {STEP}\n  {CHECK}", ", *a".repeat(count))
    };
    user_with_lab(&lab(200), &[]).run(&["lint", "./lab"]).expect(0);
    assert_refused(&lab(201), &[], "lab.yaml:4", "200 aliases");
}

#[test]
fn a_variable_that_no_script_can_be_given() {
    let lab = |size: usize| {
        let rest = format!("variables: {{ v: {{ choice: [{}] }} }}\nsteps:\n- {STEP}\n  {CHECK}", "x".repeat(size));
        user_with_lab(&rest, &[("setup.sh", "kubectl create namespace a")])
    };
    let largest = (128 << 10) - "LAB_V=\0".len();
    let (fits, too_large) = (lab(largest), lab(largest + 1));
    for user in [&fits, &too_large] {
        user.write("work/a.txt", "a");
        user.write("seeds.csv", "work,1");
    }
    let grade = ["grade", "./lab", "work", "--seeds", "seeds.csv"];
    fits.run(&grade).expect(0);
    too_large.run(&["lint", "./lab"]).expect(2).says("lab.yaml:4").says("`v` is too large");
    too_large.run(&grade).expect(2).says("lab.yaml: `v` is too large");
}

#[test]
fn a_broken_link_is_named_unless_it_is_hidden() {
    let user = user_with_lab(&format!("steps:\n- {STEP}\n  {CHECK}"), &[]);
    symlink("someone@somewhere.1234", user.path("lab/.#lab.yaml")).unwrap();
    user.run(&["lint", "./lab"]).expect(0);
    for (target, cause) in [("gone", "cannot be followed"), ("link", "cannot be followed"), ("..", "makes a loop")] {
        symlink(target, user.path("lab/text/link")).unwrap();
        user.run(&["lint", "./lab"]).expect(2).says("link:").says(cause);
        std::fs::remove_file(user.path("lab/text/link")).unwrap();
    }
}

#[test]
fn check_says_which_expression_is_broken_and_gives_no_score() {
    let lab = |claim: &str| format!("steps:\n- {STEP}\n  checks: [{{ title: A, that: \"{claim}\", message: Wrong. }}]");
    let user = user_with_lab(&lab("a != ''"), &[("setup.sh", "kubectl create namespace a")]);
    user.run(&["start", "./lab", "--no-shell", "--dir", "work"]).expect(0);
    user.write("work/a.txt", "a");
    user.run(&["check", "--dir", "work"]).expect(0);
    for (claim, cause) in [
        ("size(a)", "not true or false"),
        ("a.matches('(')", "not a valid regex"),
        ("size(a) / 0 > 0", "divides by zero"),
    ] {
        user.write("lab/lab.yaml", format!("format: 1\nid: a\nnamespace: a\n{}\n", lab(claim)));
        let ran = user.run(&["check", "--dir", "work"]).expect(2).says("no score").says("lab.yaml:8").says(cause);
        assert!(!ran.stderr.contains("the whole lab"), "{}", ran.stderr);
    }
}

#[test]
fn a_script_or_a_task_that_is_not_text_is_not_passed_over() {
    let steps = format!("steps:\n- {STEP}\n  {CHECK}");
    for path in ["setup.sh", "steps/a/replay.sh", "text/en/a.md", "tests.yaml"] {
        assert_refused(&steps, &[(path, "# A\nt\0r\0u\0e\0")], path, "not a text file");
    }
    let harmless = [("text/en/picture.png", "\0"), ("text/en/lab.md", "#\u{a0}A")];
    user_with_lab(&steps, &harmless).run(&["lint", "./lab"]).expect(0);
}
