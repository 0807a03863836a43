//! Classroom 50's `result.json` (`classroom50/result/v1`), for one submission.

use jiff::Timestamp;
use jiff::civil::DateTime;
use serde_json::{Value, json};

use super::wording::{explain, preamble, step_name};
use crate::check::{Status, StepVerdict, Submission};
use crate::error::{Error, Result};

const REQUIRED: [&str; 7] =
    ["CLASSROOM", "ASSIGNMENT", "ASSIGNMENT_TYPE", "OWNER", "SUBMISSION_TAG", "COMMIT_URL", "RELEASE_URL"];
const ASSIGNMENT_TYPES: [&str; 3] = ["individual", "group", "team"];
const TAG_PREFIX: &str = "submit/";
const INSTANT: &str = "%Y-%m-%dT%H:%M:%SZ";

/// Whose work is being graded, as Classroom 50's runner tells an autograder.
#[derive(Clone, Debug)]
pub struct Identity {
    classroom: String,
    assignment: String,
    assignment_type: String,
    owner: String,
    tag: String,
    commit: String,
    release: String,
    review: String,
}

impl Identity {
    pub fn from_environment() -> Result<Self> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let refuse = |why: String| {
            Error::usage(format!("--format classroom50 needs {why}"))
                .with_help("Classroom 50's runner sets these variables for an autograder")
        };
        let missing: Vec<&str> = REQUIRED.into_iter().filter(|name| variable(name).is_none()).collect();
        if !missing.is_empty() {
            return Err(refuse(format!("{} in the environment", missing.join(", "))));
        }
        let [classroom, assignment, assignment_type, owner, tag, commit, release] =
            REQUIRED.map(|name| variable(name).unwrap_or_default());
        if !ASSIGNMENT_TYPES.contains(&assignment_type.as_str()) {
            return Err(refuse(format!(
                "ASSIGNMENT_TYPE to be one of {}, not {assignment_type:?}",
                ASSIGNMENT_TYPES.join(", ")
            )));
        }
        if !tag.starts_with(TAG_PREFIX) {
            return Err(refuse(format!("SUBMISSION_TAG to start with {TAG_PREFIX}, and it is {tag:?}")));
        }
        let review = variable("REVIEW_URL").unwrap_or_else(|| commit.clone());
        Ok(Self { classroom, assignment, assignment_type, owner, tag, commit, release, review })
    }

    /// The time in a tag such as `submit/2026-06-01T14-32-05Z-a1b2c3d`, so that grading again makes nobody late.
    fn submitted(&self) -> Option<String> {
        let (time, _) = self.tag.strip_prefix(TAG_PREFIX)?.split_once('Z')?;
        Some(DateTime::strptime("%Y-%m-%dT%H-%M-%S", time).ok()?.strftime(INSTANT).to_string())
    }
}

/// Nothing for a submission without a score. The schema demands a number, and the runner records an infrastructure
/// error by itself when the autograder exits non-zero.
pub fn render(identity: &Identity, submission: &Submission) -> Option<String> {
    let result = json!({
        "schema": "classroom50/result/v1",
        "classroom": identity.classroom,
        "assignment": identity.assignment,
        "assignment_type": identity.assignment_type,
        "owner": identity.owner,
        "submission": identity.tag,
        "commit": identity.commit,
        "release": identity.release,
        "review": identity.review,
        "datetime": identity.submitted().unwrap_or_else(|| Timestamp::now().strftime(INSTANT).to_string()),
        "score": submission.score?,
        "max-score": submission.max_score,
        "tests": submission.steps.iter().enumerate().map(|(index, step)| test(submission, step, index == 0)).collect::<Vec<_>>(),
    });
    Some(format!("{result:#}\n"))
}

/// The schema allows further keys only in a test, so the first one also says what holds for the whole submission.
fn test(submission: &Submission, step: &StepVerdict, is_first: bool) -> Value {
    let opening = if is_first { preamble(submission).join("\n") } else { String::new() };
    json!({
        "test-name": step_name(step),
        "passed": step.outcome() == Status::Passed,
        "score": step.score,
        "max-score": step.max_score,
        "output": format!("{opening}\n\n{}", explain(step, submission.judged)).trim(),
    })
}
