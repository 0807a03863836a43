//! A folder to run labrun in, and saved reports to give it.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::{Ran, User};

pub const CLASSROOM: [(&str, &str); 8] = [
    ("CLASSROOM", "k8s-101"),
    ("ASSIGNMENT", "scale"),
    ("ASSIGNMENT_TYPE", "individual"),
    ("OWNER", "ada"),
    ("SUBMISSION_TAG", "submit/2026-06-01T14-32-05Z-a1b2c3d"),
    ("COMMIT_URL", "https://git.example/commit"),
    ("RELEASE_URL", "https://git.example/release"),
    ("REVIEW_URL", "https://git.example/review"),
];
pub const CLASS_FORMATS: [&str; 6] = ["text", "json", "junit", "github", "csv", "html"];
pub const SINGLE_FORMATS: [&str; 2] = ["gradescope", "classroom50"];
/// What [`holding`] gives for words that nothing leaves out.
pub const EVERYWHERE: &str = "text json junit github csv html gradescope classroom50 summary feedback";
pub const ANSWER: &str = "False/InvalidSelector";

pub struct Desk(User);

impl Desk {
    pub fn new() -> Self {
        Self(User::new())
    }

    /// A desk with `submissions` in `in.json`.
    pub fn with(submissions: &[Value]) -> Self {
        let desk = Self::new();
        desk.save("in.json", &report(submissions));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path(name)
    }

    pub fn save(&self, name: &str, report: &Value) {
        fs::write(self.path(name), format!("{report:#}")).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Ran {
        self.run_with(line, &[])
    }

    pub fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.0.command(&line.split_whitespace().collect::<Vec<_>>());
        command.env_remove("GITHUB_ACTIONS").env("GITHUB_STEP_SUMMARY", self.path("summary"));
        command.envs(CLASSROOM).envs(variables.iter().copied()).output().unwrap().into()
    }

    /// Converts `in.json` into a file named after each format.
    pub fn convert(&self, formats: &[&str], flags: &str) -> Ran {
        let pairs: Vec<String> = formats.iter().map(|format| format!("--format {format} --output {format}")).collect();
        self.run(&format!("report in.json {flags} {}", pairs.join(" ")))
    }
}

impl Ran {
    #[track_caller]
    pub fn refused(self, words: &[&str]) {
        assert_eq!(words.iter().fold(self.expect(2), |ran, word| ran.says(word)).stdout, "");
    }
}

pub fn report(submissions: &[Value]) -> Value {
    json!({ "version": 1, "lab": "op-scale", "lab_version": 1, "submissions": submissions })
}

/// A step for each letter of `outcomes`: passed, failed or error. Step N is worth 5 N points.
pub fn submission(name: &str, outcomes: &str) -> Value {
    let steps: Vec<Value> = outcomes.chars().zip(1..).map(|(outcome, number)| step(number, outcome)).collect();
    let total = |key: &str| steps.iter().map(|step| step[key].as_u64()).sum::<Option<u64>>();
    let status =
        [('e', "error"), ('f', "failed"), ('p', "passed")].into_iter().find(|(letter, _)| outcomes.contains(*letter));
    let mut submission = json!({
        "name": name, "status": status.unwrap().1, "score": total("score"), "max_score": total("max_score"),
        "seconds": 6.25, "folder": format!("class/{name}"), "steps": steps,
    });
    if outcomes.contains('e') {
        submission["error"] = json!({ "fault": "environment", "message": "etcd stopped" });
    }
    submission
}

fn step(number: u64, outcome: char) -> Value {
    let passed = json!({ "title": "The file is there", "status": "passed", "message": "" });
    let (status, score, checks) = match outcome {
        'p' => ("passed", Some(5 * number), json!([passed])),
        'e' => (
            "error",
            None,
            json!([{ "title": "The step can be judged", "status": "error", "message": "etcd stopped" }]),
        ),
        _ => {
            let failed = json!({
                "title": "ScalingActive is the HPA's own", "status": "failed",
                "message": "That is not what block-b-hpa reports.",
                "file": "noselector.txt", "line": 1, "found": "ScalingActive=False/FailedGetResourceMetric", "expected": ANSWER,
                "details": [{ "label": "table", "text": "shards\tok\nblocks\tnosel\n" }],
                "look": "kubectl -n op-scale describe hpa block-b-hpa",
            });
            let skipped =
                json!({ "title": "MESSAGE is its own", "status": "failed", "message": "Not judged.", "skipped": true });
            ("failed", Some(0), json!([passed, failed, skipped]))
        }
    };
    json!({
        "number": number, "id": format!("part-{number}"), "title": format!("Do part {number}"),
        "status": status, "score": score, "max_score": 5 * number, "checks": checks,
    })
}

/// Makes the submission's status and score those of its steps, after one of them was changed.
pub fn total_up(submission: &mut Value) {
    let steps = submission["steps"].as_array().unwrap();
    let is_passed = steps.iter().all(|step| step["status"] == "passed" && step["score"] == step["max_score"]);
    submission["score"] = json!(steps.iter().map(|step| step["score"].as_u64().unwrap()).sum::<u64>());
    submission["status"] = json!(if is_passed { "passed" } else { "failed" });
}

/// A desk with one submission in every format, and its page in `feedback`.
pub fn converted(submission: &Value, flags: &str) -> Desk {
    let desk = Desk::with(std::slice::from_ref(submission));
    let ran = desk.convert(&[&CLASS_FORMATS[..], &SINGLE_FORMATS].concat(), &format!("{flags} --feedback pages"));
    assert!(desk.path("pages").exists(), "{}", ran.stderr);
    let page = fs::read_dir(desk.path("pages")).unwrap().next().unwrap().unwrap();
    fs::rename(page.path(), desk.path("feedback")).unwrap();
    desk
}

/// The formats that say `words` of this submission.
pub fn holding(submission: &Value, flags: &str, words: &str) -> String {
    let desk = converted(submission, flags);
    let holds = |file: &&str| desk.path(file).exists() && desk.read(file).contains(words);
    EVERYWHERE.split(' ').filter(holds).collect::<Vec<_>>().join(" ")
}

pub fn csv_cell(text: &str, row: usize, column: &str) -> String {
    let at = csv::Reader::from_reader(text.as_bytes()).headers().unwrap().iter().position(|each| each == column);
    csv_rows(text)[row][at.unwrap()].to_owned()
}

pub fn csv_rows(text: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
}

pub fn captures(pattern: &str, text: &str) -> Vec<String> {
    regex::Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}
