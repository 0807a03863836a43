//! Checks with points, and hidden checks.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::desk::{Desk, captures, converted, csv_cell, holding, submission, total_up};
use crate::hand_ins::solved;

/// Step 2 earns 6 of its 10 points, and loses 4 by a hidden check whose every field says "secret".
pub fn partial(name: &str) -> Value {
    let mut partial = submission(name, "pf");
    partial["steps"][1]["score"] = json!(6);
    partial["steps"][1]["checks"] = json!([
        { "title": "The file is there", "status": "passed", "message": "", "points": 5 },
        { "id": "secret-a", "title": "A secret that holds", "status": "passed", "message": "", "points": 1, "hidden": true },
        {
            "id": "secret-b", "title": "A secret title", "status": "failed", "message": "A secret reason.", "points": 4,
            "hidden": true, "file": "secret.txt", "line": 3, "found": "secret found", "expected": "secret expected",
            "details": [{ "label": "secret label", "text": "secret text" }], "look": "kubectl get secret",
        },
    ]);
    total_up(&mut partial);
    partial
}

#[test]
fn every_format_shows_a_partial_score_and_where_it_came_from() {
    let desk = converted(&partial("ada"), "");
    for format in ["text", "junit", "github", "summary"] {
        assert_snapshot!(format!("partial-{format}"), desk.read(format));
    }
    for format in ["gradescope", "classroom50"] {
        let result = desk.json(format);
        assert_eq!([&result["score"], &result["tests"][1]["score"]], [11, 6]);
        let output = result["tests"][1]["output"].as_str().unwrap();
        assert!(output.contains("5/5 The file is there\n  1/1 A hidden check\n  0/4 A hidden check"), "{output}");
    }
    assert_eq!(csv_cell(&desk.read("csv"), 0, "2 part-2"), "6");
    for page in ["html", "feedback"] {
        assert_eq!(captures(r#"<li class="\w+"><b>(\d/\d)<"#, &desk.read(page)), ["5/5", "1/1", "0/4"]);
    }
}

#[test]
fn the_page_averages_partial_scores() {
    let desk = Desk::with(&[partial("ada"), submission("bo", "pp"), submission("cy", "pf"), solved("di", 0)]);
    desk.convert(&["html"], "");
    let page = desk.read("html");
    assert_eq!(captures(r#"title="2\.[^>]*>([^<]*)<"#, &page), ["6", "✓", "✗", "S"]);
    assert_eq!(captures(r"<small>mean ([^<]*)", &page), ["5/5", "4/10"]);
    assert_eq!(captures(r"<b>([\d.]+)</b> (?:mean|median)", &page), ["9", "8"]);
}

#[test]
fn a_failed_step_may_have_all_its_points() {
    let mut ada = partial("ada");
    ada["steps"][1]["checks"][0]["points"] = json!(9);
    ada["steps"][1]["checks"][2]["points"] = Value::Null;
    ada["steps"][1]["score"] = json!(10);
    total_up(&mut ada);
    let result = converted(&ada, "").json("gradescope");
    assert_eq!((&result["score"], &result["tests"][1]["status"]), (&json!(15), &json!("failed")));
}

#[test]
fn learners_see_only_that_a_check_is_hidden() {
    let ada = partial("ada");
    assert_eq!(holding(&ada, "", "secret"), "text json csv html");
    assert_eq!(holding(&ada, "", "A hidden check"), "junit github gradescope classroom50 summary feedback");
    assert_eq!(holding(&ada, "", "A secret title (hidden)"), "text csv html");
    assert_eq!(holding(&ada, "--reveal", "A secret reason."), crate::desk::EVERYWHERE);
}

#[test]
fn a_hidden_check_that_breaks_stays_hidden() {
    let mut ada = submission("ada", "pe");
    ada["error"] = json!({ "fault": "lab", "message": "no such key: secret" });
    ada["steps"][1]["checks"] =
        json!([{ "title": "secret", "status": "error", "message": "no such key: secret", "hidden": true }]);
    assert_eq!(holding(&ada, "", "secret"), "text json csv html");
}

#[test]
fn a_score_that_the_checks_do_not_give_is_refused() {
    let changed = |mut submission: Value, changes: &[(&str, u32)]| {
        for (pointer, value) in changes {
            *submission.pointer_mut(pointer).unwrap() = json!(value);
        }
        total_up(&mut submission);
        Desk::with(&[submission]).run("report in.json")
    };
    let score = "/steps/1/score";
    changed(partial("ada"), &[(score, 0)]).refused(&["score of step 2"]);
    changed(partial("ada"), &[(score, 7)]).refused(&["score of step 2"]);
    changed(partial("ada"), &[(score, 11), ("/steps/1/checks/0/points", 10)]).refused(&["more than the step is worth"]);
    changed(submission("ada", "pp"), &[(score, 0)]).refused(&["score of step 2"]);
    changed(solved("ada", 0), &[(score, 5)]).refused(&["score of step 2"]);

    let mut forfeited = partial("ada");
    forfeited["steps"][1]["solved"] = json!(true);
    changed(forfeited, &[(score, 0)]).expect(1).says("so it earns nothing");
    let mut flattering = solved("ada", 0);
    flattering["status"] = json!("passed");
    Desk::with(&[flattering]).run("report in.json").refused(&["is not that of the steps"]);
}
