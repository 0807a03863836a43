//! From an LMS's download and a roster to the file that its gradebook imports.
#![allow(clippy::unwrap_used)]

mod common;

use std::ffi::OsStr;
use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::ffi::OsStrExt;

use common::{Ran, User, copy_dir, project};
use serde_json::json;

const LAB: &str = "
format: 1
id: word
namespace: word
workloads: false
steps:
  - id: say
    files: [word.txt]
    evidence: { answer: { file: { path: word.txt, as: key-value } } }
    checks: [{ title: The word is right, actual: answer.word, is: right }]
";
const RIGHT: &[u8] = b"word=right\n";
const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (6),Week 1: word (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,3,25.00,(read only)
\"One, Student\",101,s1,one,A,1,,
\"Two, Student\",102,s2,two,A,2,,
=Three,103,s3,three,B,3,,
\"Four, Student\",104,s4,four,B,3,9,
";

fn with_lab() -> User {
    let user = User::new();
    user.write("word/lab.yaml", LAB);
    user.write("word/text/en/lab.md", "# Word\n");
    user.write("word/text/en/say.md", "# Say\n");
    user.write("word/steps/say/solution/word.txt", RIGHT);
    user
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn run(user: &User, words: &str) -> Ran {
    user.run(&words.split(' ').collect::<Vec<_>>())
}

#[test]
fn a_canvas_download_becomes_its_gradebook_whole_or_in_shards() {
    let user = with_lab();
    let work = zip(&[("work/word.txt", RIGHT)]);
    let download = zip(&[
        ("one_101_9001_word.txt", b"word=wrong"),
        ("one_LATE_101_9005_word-1.txt", RIGHT),
        ("two_102_9002_word.txt", b"word=wrong"),
        ("three_103_9003_work.zip", &work[..60]),
        ("gone_999_9004_work.zip", &work),
    ]);
    user.write("download.zip", download);
    user.write("roster.csv", CANVAS);
    let grade = "grade word download.zip --roster roster.csv --seed-column SIS-Login-ID";
    let whole = run(&user, &format!("{grade} --format json --output all.json --format canvas")).expect(1);
    let marks = |top: u32| {
        format!(
            "Student,ID,SIS User ID,SIS Login ID,Section,Week 1: word (77)\n    Points Possible,,,,,25.00\n\
            \"One, Student\",101,s1,one,A,{top}\n\"Two, Student\",102,s2,two,A,0\n'=Three,103,s3,three,B,\n\
            \"Four, Student\",104,s4,four,B,\n"
        )
    };
    assert_eq!(whole.stdout, marks(10));
    whole
        .says("left out of the gradebook (1): gone_999")
        .says("With no score (1): three_103: work.zip (upload 9003) cannot be opened: it is damaged")
        .says("Handed in nothing (1): Four, Student (104)")
        .says("Late (1): one_101")
        .says("out of 10, and roster.csv says 25.00. --out-of 25");

    let report: serde_json::Value = serde_json::from_slice(&fs::read(user.path("all.json")).unwrap()).unwrap();
    let [gone, one] = [0, 1].map(|index| &report["submissions"][index]);
    assert_eq!(json!([one["lms_id"], one["late"], one["seed"], one["folder"]]), json!(["101", true, "one", null]));
    assert_eq!(gone["score"], 10);
    assert!(gone["notes"].to_string().contains("matches nobody"));
    assert_eq!(fs::read_dir(user.path("tmp")).unwrap().count(), 0);

    for shard in 1..=2 {
        run(&user, &format!("{grade} --shard {shard}/2 --output {shard}.json --exit-zero")).expect(0);
    }
    let merged = run(&user, "report 1.json 2.json --roster roster.csv --format canvas --out-of 25").expect(1);
    assert_eq!(merged.stdout, marks(25));
    assert!(!merged.stderr.contains("Warning"), "{}", merged.stderr);
}

#[test]
fn moodle_takes_lateness_from_the_worksheet_and_two_submissions_give_no_mark() {
    let user = with_lab();
    user.write("download/Student One_501_assignsubmission_file/work.zip", zip(&[("word.txt", RIGHT)]));
    user.write("two@example.edu.zip", zip(&[("word.txt", RIGHT)]));
    user.write("502/word.txt", "word=wrong");
    let worksheet = "\u{feff}Identifier;Full name;Email address;Status;Grade\r\n\
        Participant 501;Student One;one@example.edu;Submitted for grading - 2 hours late;\r\n\
        Participant 502;Student Two;two@example.edu;No submission;\r\n";
    user.write("roster.csv", worksheet.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let ran = run(&user, "grade word download two@example.edu.zip 502 --roster roster.csv --format moodle").expect(1);
    assert_eq!(
        ran.stdout,
        "Identifier,Full name,Email address,word,Late,Feedback comments\n\
        Participant 501,Student One,one@example.edu,10,late,\nParticipant 502,Student Two,two@example.edu,,,\n"
    );
    ran.says("no mark (1): Student Two (Participant 502): two@example.edu, 502").says("a new column, `word`");
}

#[test]
fn what_would_spoil_the_gradebook_is_refused_before_grading() {
    let user = with_lab();
    user.write("one/word.txt", RIGHT);
    user.write("roster.csv", CANVAS);
    user.write("legacy.csv", b"Student,ID\nOne,1\n\xd6ne,2\n");
    for (flags, why) in [
        ("--format canvas", "--format canvas needs a roster"),
        ("--roster roster.csv --format moodle", "has no column `Email address`"),
        ("--roster roster.csv --output ./roster.csv", "is the roster"),
        ("--roster roster.csv --format canvas --shard 1/2", "is for a whole class"),
        ("--roster roster.csv --seed-column Sectoin", "did you mean `Section`"),
        ("--roster legacy.csv", "legacy.csv:3: this line is not UTF-8"),
    ] {
        let ran = run(&user, &format!("grade word one {flags}")).expect(2).says(why);
        assert!(!ran.stderr.contains("Graded"), "{}", ran.stderr);
    }
    assert_eq!(fs::read_to_string(user.path("roster.csv")).unwrap(), CANVAS);
}

#[test]
fn a_verdict_on_an_archive_is_carried_on_until_the_archive_changes() {
    let user = with_lab();
    user.write("one.zip", zip(&[("word.txt", RIGHT)]));
    // A report that cannot be written leaves the run unfinished.
    let unfinished = || run(&user, "grade word one.zip --format json --output /dev/full --format json").expect(3);
    unfinished();
    assert_eq!(unfinished().says("did not finish: 1 of 1").json()["submissions"][0]["score"], 10);
    user.write("one.zip", zip(&[("word.txt", b"word=wrong")]));
    assert_eq!(unfinished().json()["submissions"][0]["score"], 0);
}

#[test]
#[cfg(target_os = "linux")]
fn folders_whose_names_are_not_utf8_are_each_graded() {
    let user = User::new();
    let folders = [b"caf\xe8", b"caf\xe9"].map(|name| user.path("").join(OsStr::from_bytes(name)));
    for folder in &folders {
        for step in ["configure", "greet"] {
            copy_dir(&project(&format!("tests/labs/greeting/steps/{step}/solution")), folder);
        }
    }
    let mut grade = user.command(&["grade", project("tests/labs/greeting").to_str().unwrap(), "--format", "json"]);
    let report = Ran::from(grade.args(&folders).output().unwrap()).expect(0).json();
    assert_eq!([0, 1].map(|index| &report["submissions"][index]["name"]), [r"caf\xe8", r"caf\xe9"]);
}

#[test]
fn what_a_learner_sends_is_not_taken_for_a_download() {
    let user = with_lab();
    let work = zip(&[("word.txt", RIGHT)]);
    user.write("class/pictures/work.zip", &work);
    user.write("class/pictures/Screenshot_20261220_101500_Chrome.jpg", "");
    user.write("class/nested.zip", zip(&[("word/word.txt", RIGHT), ("x_102_9999_old.zip", &work)]));
    user.write("class/lab_3_1234567_a.zip", &work);
    user.write("class/lab_3_7654321_b.zip", &work);
    user.write("class/one.zip", zip(&[("x_102_9999_work.zip", &work)]));
    user.write("roster.csv", CANVAS);
    let given = ["lab_3_1234567_a.zip", "lab_3_7654321_b.zip", "nested.zip", "one.zip", "pictures"];
    let words = given.map(|name| format!("class/{name}")).join(" ");
    let report = run(&user, &format!("grade word {words} --roster roster.csv --format json")).expect(0).json();
    let names: Vec<&str> =
        report["submissions"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()).collect();
    assert_eq!(names, given.map(|name| name.trim_end_matches(".zip")));

    // A course's number reads like a user's id.
    user.write("cs_999_1234567_a.zip", &work);
    user.write("cs_999_7654321_b.zip", &work);
    let both = "grade word cs_999_1234567_a.zip cs_999_7654321_b.zip --format json";
    let report = run(&user, &format!("{both} --roster roster.csv")).expect(0).json();
    assert_eq!(report["submissions"].as_array().unwrap().len(), 2);
    run(&user, both).expect(0).says("Took 2 of the things given for one learner's uploads");

    user.write("newcomer.zip", zip(&[("zed_999_9001_word.txt", RIGHT)]));
    let report = run(&user, "grade word newcomer.zip --roster roster.csv --format json").expect(0).json();
    assert_eq!(report["submissions"][0]["name"], "zed_999");
}

#[test]
fn a_download_in_which_an_upload_was_unpacked_is_still_one() {
    let user = with_lab();
    user.write("download/one_101_9001_work.zip", zip(&[("word.txt", RIGHT)]));
    user.write("download/one_101_9001_work/word.txt", "word=edited\n");
    user.write("download/two_102_9002_word.txt", RIGHT);
    let report = run(&user, "grade word download --format json").expect(0).says("one_101_9001_work").json();
    assert_eq!([0, 1].map(|index| &report["submissions"][index]["lms_id"]), ["101", "102"]);
}
