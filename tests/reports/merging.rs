//! `labrun report FILE...`

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, report, submission};

fn merged(desk: &Desk, arguments: &str) -> Vec<Value> {
    let ran = desk.run(&format!("report {arguments} --format json"));
    serde_json::from_str::<Value>(&ran.stdout).expect(&ran.stderr)["submissions"].as_array().unwrap().clone()
}

#[test]
fn a_shared_uid_or_seed_is_noted_across_reports_and_changes_no_score() {
    let with = |name: &str, seed: &str, uids: &[&str]| {
        let mut submission = submission(name, "pf");
        submission["seed"] = json!(seed);
        submission["uids"] = json!(uids);
        submission
    };
    let desk = Desk::with(&[with("ada", "s1", &["u1", "u2"]), with("bo", "s2", &["u2"]), with("cy", "s3", &["u3"])]);
    desk.run("report in.json --reveal --format json --output in.json");
    assert!(desk.read("in.json").contains("those of bo (u2)"));
    let rest = [with("di", "s2", &["u4"]), with("ed", "s5", &["u1"]), submission("fay", "pf"), submission("gus", "pf")];
    desk.save("more.json", &report(&rest));
    let class = merged(&desk, "in.json more.json");
    let notes: Vec<&Value> = class.iter().map(|each| &each["notes"]).collect();
    assert_eq!(
        json!(notes),
        json!([
            ["Saved objects carry the same uid as those of bo, ed (u1)."],
            ["Saved objects carry the same uid as those of ada (u2).", "Has the same seed as di (s2)."],
            null,
            ["Has the same seed as bo (s2)."],
            ["Saved objects carry the same uid as those of ada (u1)."],
            null,
            null,
        ])
    );
    assert!(class.iter().all(|each| each["score"] == 5 && each["status"] == "failed"));
    assert!(desk.run("report in.json more.json").stdout.contains("Has the same seed as di"));

    let crowd = Desk::with(&(0..9).map(|n| with(&n.to_string(), "s", &[])).collect::<Vec<_>>());
    assert_eq!(merged(&crowd, "in.json")[0]["notes"], json!(["Has the same seed as 1, 2, 3, 4, 5 and others (s)."]));
}

#[test]
fn a_repeated_name_is_refused_unless_it_is_meant_to_replace() {
    let desk = Desk::with(&[submission("ada", "ee"), submission("bo", "pp")]);
    desk.save("again.json", &report(&[submission("ada", "pp")]));
    desk.run("report in.json again.json").refused(&["`ada` is in in.json and again in again.json", "--replace"]);
    let scores: Vec<Value> =
        merged(&desk, "in.json again.json --replace").iter().map(|each| each["score"].clone()).collect();
    assert_eq!(scores, [15, 15]);
}

#[test]
fn a_report_that_does_not_belong_is_refused() {
    let desk = Desk::with(&[submission("ada", "pf")]);
    for (pointer, value, words) in [
        ("/lab", json!("rbac"), "other.json is of rbac version 1"),
        ("/lab_version", json!(2), "other.json is of op-scale version 2"),
        ("/version", json!(2), "upgrade labrun"),
        ("/submissions/0", submission("bo", "pfp"), "other steps or points"),
        ("/submissions/0/score", json!(15), "not the sum of the steps"),
        ("/submissions/0/status", json!("error"), "is not that of the steps"),
        ("/submissions/0/steps/1/score", json!(10), "score of step 2"),
        ("/submissions/0/status", json!("fine"), "line 8"),
        ("", json!({ "score": 1 }), "missing field `version`"),
        ("", json!("text"), "a labrun report"),
    ] {
        let mut other = report(&[submission("bo", "pf")]);
        *other.pointer_mut(pointer).unwrap() = value;
        desk.save("other.json", &other);
        desk.run("report in.json other.json").refused(&["other.json", words]);
    }
}

#[test]
fn a_file_that_is_no_report_is_refused() {
    let desk = Desk::with(&[submission("ada", "pf")]);
    fs::write(desk.path("empty"), "\n").unwrap();
    fs::write(desk.path("cut"), &desk.read("in.json")[..200]).unwrap();
    fs::File::create(desk.path("huge")).unwrap().set_len(1 << 30).unwrap();
    fs::create_dir(desk.path("folder")).unwrap();
    for (file, words) in [
        ("empty", "is empty"),
        ("cut", "at line"),
        ("huge", "256 MiB"),
        ("folder", "directory"),
        ("absent", "No such file"),
    ] {
        desk.run(&format!("report {file}")).refused(&[&format!("cannot read {file}"), words]);
    }
}

#[test]
fn a_report_saved_by_powershell_or_a_later_release_reads_the_same() {
    let desk = Desk::with(&[submission("さくら", "pf")]);
    let text = format!("\u{feff}{}", desk.read("in.json").replacen('{', "{\"added\": 1,", 1).replace('\n', "\r\n"));
    fs::write(desk.path("wide.json"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(merged(&desk, "wide.json"), merged(&desk, "in.json"));
}
