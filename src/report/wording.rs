//! The plain sentences that the formats for other systems share.

use crate::check::{CheckVerdict, Status, StepVerdict, Submission};

/// `6. Leave out the selector path`
pub fn step_name(step: &StepVerdict) -> String {
    format!("{}. {}", step.number, step.title)
}

/// `70/80`, or words that cannot be taken for a score.
pub fn points(score: Option<u32>, most: u32) -> String {
    score.map_or_else(|| "not graded".to_owned(), |score| format!("{score}/{most}"))
}

/// `1 step`, `2 steps`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `answer.txt:1`
pub fn place(check: &CheckVerdict) -> Option<String> {
    let file = check.file.as_ref()?;
    Some(check.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
}

/// Why the submission has no score, if it has none.
pub fn trouble(submission: &Submission) -> Option<&str> {
    let reason = submission.error.as_ref().map_or("no reason was recorded", |error| &error.message);
    (submission.status == Status::Error).then_some(reason)
}

/// Everything that is known about each check that kept the step from passing.
pub fn explain(step: &StepVerdict) -> String {
    let mut paragraphs: Vec<String> = step.faults().map(explain_check).collect();
    let skipped = step.checks.iter().filter(|check| check.skipped).count();
    if skipped > 0 {
        paragraphs.push(format!("{} not judged until that is put right.", count(skipped, "more check")));
    }
    paragraphs.join("\n\n")
}

pub fn explain_check(check: &CheckVerdict) -> String {
    let labelled = |label: &str, text: &str| match text.trim_end() {
        text if text.contains('\n') => format!("{label}:\n{}", textwrap::indent(text, "  ")),
        text => format!("{label}: {text}"),
    };
    let mut lines = Vec::new();
    match (place(check), &check.found) {
        (Some(place), Some(found)) => lines.push(labelled(&place, found)),
        (None, Some(found)) => lines.push(labelled("found", found)),
        (place, None) => lines.extend(place),
    }
    lines.push(check.message.clone());
    lines.extend(check.expected.iter().map(|expected| labelled("expected", expected)));
    lines.extend(check.details.iter().map(|detail| labelled(&detail.label, &detail.text)));
    lines.extend(check.look.iter().map(|look| labelled("look", look)));
    let verdict = if check.status == Status::Error { "Not judged" } else { "Failed" };
    format!("{verdict}: {}\n{}", check.title, textwrap::indent(&lines.join("\n"), "  "))
}
