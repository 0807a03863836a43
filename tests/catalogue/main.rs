//! The checks of `docs/reference/exam-checks.md` on a real cluster, with the API server's defaults and the real controllers.
//! The core's own tests have the many cases that need no cluster.

#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeSet;

use common::{User, project};
use labrun_core::text::Document;
use serde_json::{Value, json};

/// `passes`, or the message of the step's first failure.
fn outcomes(report: &Value) -> Vec<String> {
    let outcome = |step: &Value| {
        let failed = step["checks"].as_array()?.iter().find(|check| check["status"] != "passed");
        Some(failed.map_or("passes", |check| check["message"].as_str().unwrap_or_default()).to_owned())
    };
    report["submissions"][0]["steps"].as_array().into_iter().flatten().filter_map(outcome).collect()
}

#[test]
fn right_work_passes_and_wrong_work_fails_until_it_is_mended_and_a_hand_in_agrees() {
    let cases = Document::parse(include_str!("cases.yaml")).unwrap().value;
    let cases: Vec<(String, Value, String)> = serde_json::from_value(cases).unwrap();
    let names = |passes| cases.iter().filter(move |case| (case.2 == "passes") == passes).map(|case| case.0.as_str());
    let page = include_str!("../../docs/reference/exam-checks.md");
    let documented: BTreeSet<&str> =
        page.split("(../../checks/").skip(1).filter_map(|rest| rest.split('.').next()).collect();
    assert_eq!([names(true).collect::<BTreeSet<_>>(), names(false).collect()], [documented.clone(), documented]);

    let faults = Document::parse(include_str!("faults.yaml")).unwrap().value;
    let faults: Vec<(String, Value, String, String)> = serde_json::from_value(faults).unwrap();
    let cases: Vec<_> = faults.iter().cloned().map(|(name, with, said, _)| (name, with, said)).chain(cases).collect();

    let user = User::new();
    let mut steps = Vec::new();
    for (number, (name, with, _)) in cases.iter().enumerate() {
        steps.push(json!({ "id": format!("s{number}"), "checks": [{ "use": name, "with": with }] }));
        user.write(&format!("lab/text/en/s{number}.md"), "# A step\n\nDo it.\n");
        user.write(&format!("lab/steps/s{number}/solve.sh"), "true\n");
    }
    let images = json!({ "app:*": { "listens": { "8080": ["/healthz"] } }, "needy:1": { "needs_env": ["URL"] }, "report:ok": { "exits": 0 }, "report:bad": { "exits": 3 } });
    let mut lab = json!({ "format": 1, "id": "exam", "namespace": "default", "needs": ["nodes"], "simulate": { "images": images }, "steps": steps });
    user.write("lab/lab.yaml", format!("{lab:#}"));
    user.write("lab/text/en/lab.md", "# Exam\n\nA lab.\n");
    user.start("./lab");
    user.sh(&format!("bash -euo pipefail '{}'", project("tests/catalogue/work.sh").display()));

    let said = outcomes(&user.run(&["check", "--format", "json"]).expect(1).json());
    assert_eq!(said.len(), cases.len());
    let wrong = cases.iter().zip(&said).filter(|((.., expected), said)| !said.contains(expected.as_str()));
    let wrong: Vec<String> = wrong
        .map(|((name, with, expected), said)| format!("{name} {with}\n  wanted: {expected}\n  got: {said}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    // A hand-in gives up no wait early.
    user.write("lab/lab.yaml", format!("{lab:#}").replace("3600", "0"));
    user.run(&["submit", "--git"]).expect(0);
    let record = std::fs::read_to_string(user.path("work/hand-in.labrun")).unwrap();
    assert!(record.contains("aHVudGVyMg=="), "the hand-in lacks the password that a check compares");
    assert!(!record.contains("unrelated"), "the hand-in has a Secret that no workload names");
    let graded = outcomes(&user.run(&["grade", "./lab", "work", "--format", "json"]).json());
    let passes = |outcomes: &[String]| outcomes.iter().map(|outcome| outcome == "passes").collect::<Vec<_>>();
    assert_eq!(passes(&graded), passes(&said));
    for ((name, with, expected), said) in cases.iter().zip(&graded) {
        assert!(said.contains(expected.as_str()), "from the hand-in, {name} {with}: {said}");
    }

    // Each command loads the lab, which is quicker without the other steps.
    lab["steps"].as_array_mut().unwrap().truncate(faults.len());
    user.write("lab/lab.yaml", format!("{lab:#}"));
    for (number, (.., repair)) in faults.iter().enumerate() {
        user.sh(repair);
        user.run(&["check", &format!("s{number}")]).expect(0);
    }
}
