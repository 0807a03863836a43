//! The checker on made-up evidence, with no cluster.

use serde_json::{Value, json};

use super::*;
use crate::lab::{Lab, LabSource};
use crate::record::Found;
use crate::text::Document;

/// A lab of one step with these checks, over the YAML file `answer` and the object `thing`.
fn lab(checks: &str) -> Lab {
    let yaml = format!(
        "format: 1\nid: t\nnamespace: t\nsteps:\n  - id: s\n    files: [a.yaml]\n    evidence:\n      \
         answer: {{ file: {{ path: a.yaml, as: yaml }} }}\n      thing: {{ object: {{ apiVersion: v1, kind: Pod, name: p }} }}\n    \
         checks:\n      - {{ title: read, that: answer != null }}\n{}",
        textwrap::indent(checks, "      ")
    );
    let files = [("lab.yaml", yaml.as_str()), ("text/en/lab.md", "# T"), ("text/en/s.md", "# S\na.yaml")];
    let folder = LabSource::of(files);
    Lab::load(&folder, "", "en").unwrap()
}

fn facts(step: &Step, answer: Option<&str>, thing: Value) -> Facts {
    let answer = answer.map_or(Err(Missing::new("a.yaml is missing.")), |text| {
        Ok(Found { document: Document::parse(text).unwrap(), text: Some(text.to_owned()) })
    });
    step.scopes[0].evidence.values().cloned().zip([answer.into(), thing.into()]).collect()
}

fn verdict(check: &str, answer: &str, thing: Value) -> CheckVerdict {
    let lab = lab(&format!("- {{ title: t, {check} }}"));
    check_step(&lab.steps[0], &facts(&lab.steps[0], Some(answer), thing), false).checks.remove(1)
}

#[test]
fn a_check_that_waits_gives_its_reason_unless_its_own_part_is_undone() {
    let skips = |first: &str, second: &str| {
        let lab = lab(&format!(
            "- {{ title: a, that: thing.a, {first} }}\n- {{ title: b, that: thing.b, wait: 5, {second} }}"
        ));
        check_step(&lab.steps[0], &facts(&lab.steps[0], Some("1"), json!({ "a": false, "b": false })), false).checks[2]
            .skipped
    };
    assert_eq!(
        [skips("id: a", "id: b"), skips("id: a", "points: 1"), skips("points: 1", "points: 1")],
        [true, true, false]
    );
}

#[test]
fn a_group_earns_its_points_only_when_all_of_it_passes() {
    let lab = lab(
        "- { id: g, points: 3, checks: [{ objects: { Pod/p: { spec: { hostname: a } } } }, { objects: { Pod/p: { spec: { subdomain: b } } } }] }",
    );
    let score = |spec: Value| {
        let (step, pod) = (&lab.steps[0], json!({ "apiVersion": "v1", "kind": "Pod", "spec": spec }));
        let mut facts = facts(step, Some("1"), pod.clone());
        facts.extend(step.scopes[1].evidence.values().map(|source| (source.clone(), pod.clone().into())));
        check_step(step, &facts, false).score
    };
    let specs = [json!({ "hostname": "a" }), json!({ "subdomain": "b" }), json!({ "hostname": "a", "subdomain": "b" })];
    assert_eq!(specs.map(score), [0, 0, 3].map(Some));
    assert!(lab.steps[0].checks[1..].iter().all(|check| check.id.starts_with("g.")));
}

#[test]
fn a_requirement_is_told_and_an_observed_answer_is_not() {
    let required = verdict("actual: answer, has: { size: 3 }", "name: a\nsize: 2\n", json!({}));
    assert_eq!((required.line, required.found.as_deref()), (Some(2), Some("size: 2")));
    assert_eq!(required.message, "size is 2, and the task asks for 3.");

    let observed = verdict("actual: answer.size, equals: thing.size", "name: a\nsize: 2\n", json!({"size": 71}));
    assert_eq!((observed.status, observed.line, observed.expected.as_deref()), (Status::Failed, Some(2), Some("71")));
    assert!(!observed.message.contains("71"));
}

#[test]
fn a_check_that_selects_nothing_fails() {
    for check in [
        "that: 'thing.items.all(x, x > 0)'",
        "each: thing.items, that: item > 0",
        "actual: answer.word, oneOf: thing.items",
        "actual: answer.word, equals: thing.word",
    ] {
        assert_eq!(verdict(check, "word: ''", json!({"items": [], "word": ""})).status, Status::Failed, "{check}");
        assert_eq!(verdict(check, "word: 1", json!({"items": [1], "word": "1"})).status, Status::Passed, "{check}");
    }
}

#[test]
fn a_limit_fails_the_step_only_if_it_takes_much_evidence_to_pass_it() {
    let thing = || json!({ "items": Vec::from_iter(0..1000) });
    for check in [
        "actual: 'thing.items.map(a, thing.items)', is: null, message: Wrong.",
        "actual: 'answer.?absent.orValue(thing.items.map(a, thing.items))', is: null",
        "each: thing.items, that: 'thing.items.all(other, other + item >= 0)'",
        "that: 'size(lists.range(answer.number)) > 0'",
        "that: 'size(lists.range(int(answer.digits))) > 0'",
    ] {
        let failed = verdict(check, "{number: 2147483647, digits: '2147483647'}", thing());
        assert_eq!(failed.status, Status::Failed, "{check}");
        assert!(failed.message.starts_with("Your files or the cluster's history hold too much"), "{}", failed.message);
    }

    let endless = verdict("that: 'thing.items.exists(a, lists.range(999999999) == [a])'", "a: 1", thing());
    assert_eq!(endless.status, Status::Error);
    assert!(endless.message.contains("lab.yaml") && endless.message.contains("more than"), "{}", endless.message);
}

#[test]
fn names_that_each_use_the_last_twice_are_searched_once() {
    let lets: String = (1..80).map(|n| format!("l{n}: l{0} && l{0}, m{n}: l{0} && m{0}, ", n - 1)).collect();
    let mut lab = lab("- { title: t, that: thing.ready }");
    let yaml = format!("{{ l0: thing.ready, m0: l0, {lets} }}");
    let parse = |source: &str| crate::expr::Expr::parse(source, "test").unwrap();
    let step = &mut lab.steps[0];
    for (name, source) in Document::parse(&yaml).unwrap().value.as_object().unwrap() {
        step.scopes[0].lets.insert(name.clone(), parse(source.as_str().unwrap()));
    }
    for (claim, status) in [("l79", Status::Failed), ("m79 + 1 > 0", Status::Error)] {
        step.checks[1].test = crate::lab::Test::That(parse(claim));
        assert_eq!(
            check_step(step, &facts(step, Some("a: 1"), json!({"ready": false})), false).checks[1].status,
            status
        );
    }
}

#[test]
fn odd_data_is_a_failure_and_a_broken_expression_is_no_score() {
    for (check, status) in [
        ("that: answer.absent == 1", Status::Failed),
        ("that: answer.size + 1 == 2", Status::Failed),
        ("that: thing.size + 'a' == 2", Status::Error),
        ("that: thing.size", Status::Error),
        ("each: thing.size, that: item == 1", Status::Error),
    ] {
        assert_eq!(verdict(check, "size: [1]", json!({"size": 1})).status, status, "{check}");
    }
}

#[test]
fn a_failure_names_a_field_or_the_check_and_never_prints_an_object() {
    for (check, message) in [
        ("actual: answer, has: { a: { b: [{ c: 1, d: 2 }] } }", "a.b[0].c is missing, and the task asks for 1."),
        ("actual: answer.m, is: { k: 1 }", "m.more is (x: …), and the task asks you to leave it out."),
        ("actual: size(answer.m), is: 1", "This does not hold: t. The value is 2, and the task asks for 1."),
        ("that: thing.ready", "This does not hold: t (there is no `ready`)."),
        ("that: size(thing.none) > 0", "This does not hold: t (a value is empty (null))."),
        ("that: thing.minAvailable > 0, message: Use a number.", "Use a number."),
        (
            "actual: answer.word, equals: thing.count, message: Too few.",
            "Write one number, in digits, with no words after it.",
        ),
    ] {
        let thing = json!({"none": null, "minAvailable": "50%", "count": 4});
        let failed = verdict(check, "m: {k: 1, more: {x: {y: 1}}}\nword: 4 nodes", thing);
        assert_eq!((failed.status, failed.message.as_str()), (Status::Failed, message));
    }
    assert_eq!(verdict("that: answer.?m.?k.orValue(0) == 2", "a: 1\nm:\n  k: 1", json!({})).line, Some(3));
}

#[test]
fn a_missing_file_is_said_once_and_is_not_waited_for() {
    let mut lab = lab("- { title: ready, that: thing.ready, wait: 5 }\n- { title: size, actual: answer.size, is: 1 }");
    let step = &mut lab.steps[0];
    let missing = check_step(step, &facts(step, None, json!({"ready": true})), false);
    assert_eq!(missing.faults().map(|check| check.message.as_str()).collect::<Vec<_>>(), ["a.yaml is missing."]);

    step.checks.remove(0);
    let waits = |answer| {
        let facts = facts(step, answer, json!({"ready": false}));
        worth_waiting_for(step, &check_step(step, &facts, false), &facts).is_some()
    };
    assert_eq!([waits(Some("size: 1")), waits(Some("size: 2")), waits(None)], [true, false, false]);
}

#[test]
fn a_prediction_is_not_called_wrong_before_the_work_is_done() {
    let lab = lab("- { title: done, that: thing.done }
- { title: ready, that: thing.ready, wait: 5 }
- { title: size, actual: answer.size, equals: thing.size }
- { title: name, actual: answer.name, equals: thing.name }
- { title: form, actual: answer.form, is: 1 }");
    let faults = |done: bool, ready: bool| {
        let thing = json!({"done": done, "ready": ready, "size": 2, "name": "b"});
        let verdict = check_step(&lab.steps[0], &facts(&lab.steps[0], Some("{size: 1, name: a}"), thing), false);
        verdict.faults().map(|check| check.title.clone()).collect::<Vec<_>>()
    };
    assert_eq!(faults(false, false), ["done", "form"]);
    assert_eq!(faults(true, false), ["ready", "form"]);
    assert_eq!(faults(true, true), ["size", "name", "form"]);
}

#[test]
fn a_sync_that_began_during_a_dip_proves_nothing() {
    let lab = lab("- { use: sync-held, with: { name: a, image: 'a:2', floor: 4 } }");
    let step = &lab.steps[0];
    let write = |n: u32, by: &str, was: u32, image: &str| json!({"n": n, "by": by, "manager": format!("{by}-controller"), "was": {"value": was, "image": "a:1"}, "now": {"value": 4, "image": image}});
    let status = |repaired: u32| {
        let writes = json!([write(repaired, "controller", 2, "a:1"), write(9, "argocd", 4, "a:2")]);
        let began =
            json!([{"n": 5, "was": {"phase": null}, "now": {"phase": "Running", "options": null, "rules": null}}]);
        let facts = step.scopes[1].evidence.values().cloned().zip([writes.into(), began.into()]).collect();
        check_step(step, &facts, false).checks[1].status
    };
    assert_eq!([status(3), status(7)], [Status::Passed, Status::Failed]);
}

#[test]
fn a_step_with_points_scores_those_that_pass() {
    let lab =
        lab("- { title: a, points: 2, that: answer.a == 1 }\n- { title: b, points: 5, wait: 9, that: thing.b == 1 }");
    let step = &lab.steps[0];
    for (answer, b, status, score, waits) in [
        (Some("a: 1"), 1, Status::Passed, 7, false),
        (Some("a: 0"), 1, Status::Failed, 5, false),
        (Some("a: 1"), 0, Status::Failed, 2, true),
        (Some("a: 0"), 0, Status::Failed, 0, true),
        (None, 1, Status::Failed, 5, false),
        (None, 0, Status::Failed, 0, true),
    ] {
        let facts = facts(step, answer, json!({ "b": b }));
        let verdict = check_step(step, &facts, false);
        let found =
            (verdict.status, verdict.score, verdict.max_score, worth_waiting_for(step, &verdict, &facts).is_some());
        assert_eq!(found, (status, Some(score), 7, waits), "{answer:?} {b}");
    }
    let replayed =
        without_labs_own_work(&lab, step, check_step(step, &facts(step, Some("a: 1"), json!({ "b": 1 })), true));
    assert_eq!((replayed.status, replayed.score, replayed.needs_hand_in), (Status::Failed, Some(2), true));
}
