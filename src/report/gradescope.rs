//! Gradescope's `results.json`, for one submission.

use serde_json::{Value, json};

use super::wording::{count, explain, preamble};
use crate::check::{Status, StepVerdict, Submission};

/// Nothing for a submission without a score. The file has no way to say so, and its absence is how Gradescope learns
/// that the autograder failed.
pub fn render(lab: &str, submission: &Submission) -> Option<String> {
    let score = submission.score?;
    let passed = submission.steps.iter().filter(|step| step.outcome() == Status::Passed).count();
    let steps = count(submission.steps.len(), "step");
    let mut output = vec![format!("{lab}: {passed} of {steps} passed, {score}/{} points.", submission.max_score)];
    output.extend(preamble(submission));
    let results = json!({
        "score": score,
        "execution_time": submission.seconds.ceil() as u64,
        "output": output.join("\n"),
        // Left out, these would let a learner's text be read as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": submission.steps.iter().map(|step| test(submission, step)).collect::<Vec<_>>(),
    });
    Some(format!("{results:#}\n"))
}

fn test(submission: &Submission, step: &StepVerdict) -> Value {
    json!({
        "name": step.title,
        "number": step.number.to_string(),
        "score": step.score,
        "max_score": step.max_score,
        "status": step.outcome(),
        "output": explain(step, submission.judged),
        "visibility": "visible",
    })
}
