//! Where a learner stands.

use std::path::Path;

use labrun_engine::attempt::{Overview, StepView};

use super::layout::{self, BOLD, DIM};
use super::text::{headline, mark, score};
use super::{sanitize, text};
use crate::check::{Judged, Status, StepVerdict};

fn sign(step: &StepView, current: Option<&StepView>) -> String {
    match current {
        Some(current) if current.id == step.id => format!("{BOLD}→{BOLD:#}"),
        _ if step.passed => mark(Status::Passed),
        _ => format!("{DIM}·{DIM:#}"),
    }
}

/// Each step as it stood when last checked, with a pointer at the current one.
pub fn status(overview: &Overview) -> String {
    let Overview { summary, steps, .. } = overview;
    let state = match (summary.is_running, summary.in_seat) {
        (true, _) => "running",
        (false, true) => "not running just now",
        (false, false) => "stopped; `labrun start` resumes it",
    };
    let gone = if summary.workspace_missing { " (gone)" } else { "" };
    let mut text =
        sanitize(&format!("{} in {}{gone}\nThe cluster is {state}.\n\n", summary.lab_id, summary.workspace.display()));
    if overview.is_exam {
        return text + &super::exam::tasks(overview);
    }
    for step in steps {
        let title = format!("{:<2} {}", step.number, step.title);
        text +=
            headline(&sign(step, overview.current_step()), &title, &score(Some(step.score), step.points)).trim_end();
        text += &match step.hints.len() {
            _ if step.solved => format!("  {DIM}solved for you{DIM:#}\n"),
            0 => "\n".to_owned(),
            count => format!("  {DIM}{count} of {} hints{DIM:#}\n", step.hint_count),
        };
    }
    let passed = steps.iter().filter(|step| step.passed).count();
    let total = score(Some(steps.iter().map(|step| step.score).sum()), steps.iter().map(|step| step.points).sum());
    text + &format!("\n{BOLD}{passed} of {} steps passed, {total}{BOLD:#}, as of your last check\n", steps.len())
}

/// The whole lab on one line.
pub fn strip(overview: &Overview, current: &StepView) -> String {
    let signs: Vec<String> = overview.steps.iter().map(|step| sign(step, Some(current))).collect();
    format!("{BOLD}{}{BOLD:#}  {}\n", overview.summary.lab_id, signs.join(" "))
}

/// How many of a step's checks pass, and its faults.
pub fn checks(verdict: &StepVerdict) -> String {
    let passed = verdict.checks.iter().filter(|check| check.status == Status::Passed).count();
    let count = format!("{} {passed} of {} checks pass\n", mark(verdict.status), verdict.checks.len());
    let faults: Vec<String> = verdict.faults().map(|check| textwrap::indent(&text::fault(check), "  ")).collect();
    count + &text::remarks(verdict, Some(Judged::Live)) + &faults.concat()
}

/// A problem that is not the learner's.
pub fn trouble(error: &crate::error::Error) -> String {
    let lines =
        sanitize(&[Some(error.message.as_str()), error.help.as_deref()].map(Option::unwrap_or_default).join("\n"));
    format!("{} {}", mark(Status::Error), &layout::fill(lines.trim_end(), layout::width(), "  ", "  ")[2..])
}

/// Which of the learner's files were replaced, and where they are.
pub fn kept(folder: &Path, names: &[String]) -> String {
    let list = layout::fill(&sanitize(&names.join("  ")), layout::width(), "  ", "  ");
    format!("Your files are kept in {}:\n{list}", sanitize(&folder.to_string_lossy()))
}

/// One line of `doctor`.
pub fn finding(status: Status, topic: &str, text: &str) -> String {
    let lines = layout::fill(&sanitize(text), layout::width(), &format!("  {topic:12}"), &" ".repeat(14));
    format!("{} {}", mark(status), &lines[2..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn check_and_its_watch_tell_of_hidden_checks_and_a_solved_step() {
        let verdict = serde_json::json!({
            "number": 1, "id": "one", "title": "One", "status": "passed", "score": 5, "max_score": 5,
            "solved": true, "hidden_checks": 2, "checks": [],
        });
        let verdict: StepVerdict = serde_json::from_value(verdict).unwrap();
        let whole = text::submission(&crate::check::Submission::new("ada", vec![verdict.clone()]));
        for shown in [checks(&verdict), text::step(&verdict, 1), whole] {
            assert!(shown.contains("2 hidden checks") && shown.contains("earns nothing when it is marked"), "{shown}");
        }
    }
}
