//! `grade --shard`, and `report` on what it writes.
#![allow(clippy::unwrap_used)]

mod common;

use common::{User, project};
use serde_json::Value;

fn names(report: &Value) -> Vec<&str> {
    report["submissions"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()).collect()
}

#[test]
fn shards_merge_into_the_class_and_nothing_less_does() {
    let user = User::new();
    for path in ["here/ann", "here/bo", "there/ann", "there/bo", "late/cy"] {
        user.write(&format!("{path}/notes.txt"), "");
    }
    let grade = |args: &[&str], code| user.run(&[&["grade", "op-scale", "--exit-zero"], args].concat()).expect(code);
    grade(&["here/ann", "here/bo", "--shard", "1/3", "--output", "1.json"], 0);
    grade(&["there/bo/", "there/ann/", "--shard", "2/3", "--output", "2.json"], 0);
    let empty = grade(&["here/ann", "here/bo", "--shard", "3/3", "--format", "json"], 0);
    assert_eq!(names(&empty.json()), [""; 0]);
    user.write("3.json", empty.stdout);

    let merged = user.run(&["report", "3.json", "2.json", "1.json", "--format", "json"]).expect(1).json();
    assert_eq!(names(&merged), ["ann", "bo"]);
    assert!(merged.get("shard").is_none());

    let refused = |files: &[&str], why| {
        user.run(&[&["report", "--output", "class.csv"], files].concat()).expect(2).says(why);
        assert!(!user.path("class.csv").exists());
    };
    refused(&["1.json", "3.json"], "shard 2/3 is missing");
    refused(&["1.json", "2.json", "3.json", "2.json", "--replace"], "shard 2/3 is given twice");
    grade(&["here/ann", "late/cy", "--shard", "3/3", "--output", "other.json"], 0);
    refused(&["1.json", "2.json", "other.json"], "1.json and other.json are not shards of one run");
    grade(&["here/ann", "--shard", "0/3"], 2).says("shards count from 1");
}

#[test]
fn copied_programs_serve_where_nothing_can_be_fetched() {
    let user = User::new();
    user.run(&["setup", "--copy-to", "programs"]).expect(0);
    let mut offline = user.command(&["setup", project("labs/op-scale").to_str().unwrap()]);
    assert!(
        offline
            .env("LABRUN_PROGRAMS", "programs")
            .env("XDG_CACHE_HOME", user.path("empty"))
            .status()
            .unwrap()
            .success()
    );
    assert!(
        std::process::Command::new(user.path("programs/bin/jq"))
            .args(["-n", r#""a" | test("a")"#])
            .status()
            .unwrap()
            .success()
    );
    assert!(!user.path("empty/labrun/programs").exists());
}
