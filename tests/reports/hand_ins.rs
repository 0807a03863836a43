//! How a submission was judged, and what labrun did for the learner.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::desk::{CLASS_FORMATS, Desk, EVERYWHERE, captures, converted, csv_cell, holding, submission, total_up};

/// labrun solved the second of two steps, which has `score` of its 10 points.
pub fn solved(name: &str, score: u32) -> Value {
    let mut solved = submission(name, "pp");
    solved["judged"] = json!("hand-in");
    solved["steps"][1]["solved"] = json!(true);
    solved["steps"][1]["score"] = json!(score);
    total_up(&mut solved);
    solved
}

pub fn files_alone(name: &str) -> Value {
    let mut files = submission(name, "pf");
    files["judged"] = json!("files");
    files["steps"][1]["needs_hand_in"] = json!(true);
    files["steps"][1]["checks"] =
        json!([{ "title": "The files show the step", "status": "failed", "message": "They cannot." }]);
    files
}

pub fn late(name: &str) -> Value {
    let mut late = submission(name, "pp");
    late["judged"] = json!("hand-in");
    late["late"] = json!(true);
    late["lms_id"] = json!("4711");
    late["attempt"] = json!({
        "id": name, "started": "2026-06-01T09:00:00Z", "submitted": "2026-06-02T14:32:05.25Z", "hints": 2, "resets": 1,
    });
    late
}

fn damaged(name: &str) -> Value {
    let mut damaged = submission(name, "ee");
    damaged["error"] = json!({ "fault": "submission", "message": "the zip is cut short" });
    damaged
}

#[test]
fn a_class() {
    let desk = Desk::with(&[solved("ada", 0), solved("bo", 10), files_alone("cy"), late("di"), damaged("ed")]);
    assert_eq!(desk.convert(&CLASS_FORMATS, "").code, Some(1));
    for format in ["text", "junit", "github", "summary", "csv"] {
        assert_snapshot!(format!("class-{format}"), desk.read(format));
    }
    let cells = captures(r#"class="cell (\w+)" title="2\."#, &desk.read("html"));
    assert_eq!(cells, ["solved", "solved", "unseen", "passed", "error"]);
}

#[test]
fn every_format_says_how_it_was_judged() {
    for (judged, words) in
        [("live", "in the running attempt"), ("hand-in", "by the hand-in"), ("files", "by the files alone")]
    {
        let mut ada = submission("ada", "pp");
        assert_eq!(holding(&ada, "", words), "");
        ada["judged"] = json!(judged);
        assert_eq!(holding(&ada, "", words), EVERYWHERE.replace(" json", ""));
        assert_eq!(converted(&ada, "").json("json")["submissions"][0]["judged"], judged);
    }
}

#[test]
fn a_solved_step_is_marked_everywhere_and_is_a_success_only_if_it_counts() {
    for (score, counts) in [(0, false), (10, true)] {
        let ada = solved("ada", score);
        assert_eq!(holding(&ada, "", "solved"), EVERYWHERE);
        let desk = converted(&ada, "");
        assert_eq!(csv_cell(&desk.read("csv"), 0, "solved_steps"), "2");
        let successes = [
            desk.json("gradescope")["tests"][1]["status"] == "passed",
            desk.json("classroom50")["tests"][1]["passed"] == true,
            !desk.read("junit").contains("<failure"),
            !desk.read("github").contains("::error"),
            desk.read("summary").contains("| ✅ | 2. "),
            desk.read("text").contains("✓ 2 "),
            desk.read("html").contains("Do part 2 <small>mean 10/10</small></span><b>1</b>"),
            desk.read("feedback").contains("2 of 2 steps passed"),
        ];
        assert_eq!(successes, [counts; 8]);
        assert_eq!(desk.run("report in.json").code, Some(i32::from(!counts)));
    }
}

#[test]
fn a_running_attempt_is_told_what_grading_will_change() {
    let mut ada = solved("ada", 10);
    ada["judged"] = json!("live");
    ada["steps"][0]["hidden_checks"] = json!(2);
    let ran = Desk::with(&[ada]).run("report in.json").expect(0);
    ran.says("It earns nothing when it is marked.").says("also counts 2 hidden checks").says("15/15");
}

#[test]
fn a_step_that_needs_a_hand_in_is_no_wrong_answer() {
    let all_in_words = "text junit github html gradescope classroom50 summary feedback";
    assert_eq!(holding(&files_alone("ada"), "", "This step needs a hand-in"), all_in_words);
    assert_eq!(csv_cell(&converted(&files_alone("ada"), "").read("csv"), 0, "needs_hand_in"), "2");
}

#[test]
fn the_instructor_sees_lateness_and_the_attempt() {
    for words in ["Handed in late.", "2026-06-02 14:32 UTC", "2 hints and 1 reset", "LMS id 4711"] {
        let found = holding(&late("ada"), "", words);
        assert!(found.ends_with("html feedback"), "{words}: {found}");
    }
}

#[test]
fn a_damaged_hand_in_is_to_be_sent_again_not_graded_again() {
    assert_eq!(holding(&damaged("ada"), "", "cannot be judged as it is"), "text github html summary feedback");
    assert_eq!(holding(&damaged("ada"), "", "grade it again"), "");
    let desk = Desk::with(&[damaged("ada")]);
    desk.run("report in.json --format gradescope").expect(1).says("the zip is cut short");
    desk.run("report in.json --exit-zero").expect(0);
}
