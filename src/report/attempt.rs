//! Where a learner stands.

use super::layout::{self, BOLD, DIM};
use super::text::{headline, mark, score};
use super::{sanitize, text};
use crate::attempt::{Attempt, KeptFiles};
use crate::check::{Status, StepVerdict};
use crate::lab::{Lab, Step};

fn sign(attempt: &Attempt, step: &Step, current: Option<&Step>) -> String {
    match current {
        Some(current) if current.id == step.id => format!("{BOLD}→{BOLD:#}"),
        _ if attempt.record.passed.contains(&step.id) => mark(Status::Passed),
        _ => format!("{DIM}·{DIM:#}"),
    }
}

/// Each step as it stood when last checked, with a pointer at the current one.
pub fn status(attempt: &Attempt, lab: &Lab) -> String {
    let (record, current) = (&attempt.record, attempt.current_step(lab));
    let state = if attempt.ensure_running().is_ok() { "running" } else { "stopped; `labrun start` resumes it" };
    let gone = if attempt.workspace_missing() { " (gone)" } else { "" };
    let mut text =
        sanitize(&format!("{} in {}{gone}\nThe cluster is {state}.\n\n", lab.id, record.workspace.display()));
    let points = |step: &Step| if record.passed.contains(&step.id) { step.points } else { 0 };
    for step in &lab.steps {
        let title = format!("{:<2} {}", step.number, step.title);
        text += headline(&sign(attempt, step, current), &title, &score(Some(points(step)), step.points)).trim_end();
        text += &match attempt.hints_given(step) {
            _ if record.solved.contains(&step.id) => format!("  {DIM}solved for you{DIM:#}\n"),
            0 => "\n".to_owned(),
            count => format!("  {DIM}{count} of {} hints{DIM:#}\n", step.hints.len()),
        };
    }
    let passed = lab.steps.iter().filter(|step| record.passed.contains(&step.id)).count();
    let total = score(Some(lab.steps.iter().map(points).sum()), lab.steps.iter().map(|step| step.points).sum());
    text + &format!("\n{BOLD}{passed} of {} steps passed, {total}{BOLD:#}, as of your last check\n", lab.steps.len())
}

/// The whole lab on one line.
pub fn strip(attempt: &Attempt, lab: &Lab, current: &Step) -> String {
    let signs: Vec<String> = lab.steps.iter().map(|step| sign(attempt, step, Some(current))).collect();
    format!("{BOLD}{}{BOLD:#}  {}\n", lab.id, signs.join(" "))
}

/// How many of a step's checks pass, and its faults.
pub fn checks(verdict: &StepVerdict) -> String {
    let passed = verdict.checks.iter().filter(|check| check.status == Status::Passed).count();
    let count = format!("{} {passed} of {} checks pass\n", mark(verdict.status), verdict.checks.len());
    let faults: Vec<String> = verdict.faults().map(|check| textwrap::indent(&text::fault(check), "  ")).collect();
    count + &faults.concat()
}

/// A problem that is not the learner's.
pub fn trouble(error: &crate::error::Error) -> String {
    let lines =
        sanitize(&[Some(error.message.as_str()), error.help.as_deref()].map(Option::unwrap_or_default).join("\n"));
    format!("{} {}", mark(Status::Error), &layout::fill(lines.trim_end(), layout::width(), "  ", "  ")[2..])
}

/// Which of the learner's files were replaced, and where they are.
pub fn kept(kept: &KeptFiles) -> String {
    let names: Vec<&str> = kept.names().collect();
    if names.is_empty() {
        return String::new();
    }
    let list = layout::fill(&sanitize(&names.join("  ")), layout::width(), "  ", "  ");
    format!("Your files are kept in {}:\n{list}", sanitize(&kept.dir.to_string_lossy()))
}

/// One line of `doctor`.
pub fn finding(status: Status, topic: &str, text: &str) -> String {
    let lines = layout::fill(&sanitize(text), layout::width(), &format!("  {topic:12}"), &" ".repeat(14));
    format!("{} {}", mark(status), &lines[2..])
}
