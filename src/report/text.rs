//! Verdicts for people to read.

use std::fmt::Write;

use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;

use super::layout::{self, BOLD, DIM};
use super::sanitize;
use crate::check::{CheckVerdict, Report, Status, StepVerdict, Submission};

/// The column where a step's score ends.
const SCORE_END: usize = 62;

pub(super) fn mark(status: Status) -> String {
    let (sign, colour) = match status {
        Status::Passed => ('✓', AnsiColor::Green),
        Status::Failed => ('✗', AnsiColor::Red),
        Status::Error => ('!', AnsiColor::Yellow),
    };
    let style = colour.on_default().bold();
    format!("{style}{sign}{style:#}")
}

pub(super) fn score(score: Option<u32>, most: u32) -> String {
    score.map_or_else(|| "no score".to_owned(), |score| format!("{score}/{most}"))
}

/// `left` and `right` on one line, with `right` ending in the column of scores.
pub(super) fn headline(sign: &str, left: &str, right: &str) -> String {
    let gap = SCORE_END.min(layout::width()).saturating_sub(2 + left.width() + right.width()).max(2);
    format!("{sign} {left}{:gap$}{right}\n", "")
}

/// One learner's steps. A single step shows each of its faults; several show the first of each.
pub fn submission(submission: &Submission) -> String {
    let most = if submission.steps.len() == 1 { usize::MAX } else { 1 };
    let mut text: String = submission.steps.iter().map(|verdict| step(verdict, most)).collect();
    if submission.steps.len() > 1 {
        let passed = submission.steps.iter().filter(|step| step.status == Status::Passed).count();
        let total = score(submission.score, submission.max_score);
        let _ = writeln!(text, "\n{BOLD}{passed} of {} steps passed, {total}{BOLD:#}", submission.steps.len());
    }
    text
}

/// A graded class: every step of a lone submission, or else each submission with its failed steps.
pub fn class(report: &Report) -> String {
    let mut text = String::new();
    for one in &report.submissions {
        text += &headline(&mark(one.status), &sanitize(&one.name).replace('\n', " "), &score(one.score, one.max_score));
        let body = match &one.error {
            Some(error) => paragraph(&format!("Not graded: {}", error.message), ""),
            None => one
                .steps
                .iter()
                .filter(|found| report.submissions.len() == 1 || found.status != Status::Passed)
                .map(|found| step(found, usize::MAX))
                .collect(),
        };
        text += &textwrap::indent(&body, "  ");
        text.extend(one.notes.iter().map(|note| paragraph(&format!("note: {note}"), "  ")));
    }
    let count = |status| report.submissions.iter().filter(|one| one.status == status).count();
    let _ = writeln!(
        text,
        "\n{BOLD}{} passed, {} failed, {} not graded{BOLD:#}",
        count(Status::Passed),
        count(Status::Failed),
        count(Status::Error)
    );
    text
}

/// A step and at most `most` of its faults.
pub fn step(verdict: &StepVerdict, most: usize) -> String {
    let mut text = headline(
        &mark(verdict.status),
        &format!("{:<2} {}", verdict.number, verdict.title),
        &score(verdict.score, verdict.max_score),
    );
    let mut faults: Vec<&CheckVerdict> = verdict.faults().collect();
    faults.sort_by_key(|check| check.status != Status::Error);
    let shown: Vec<String> = faults.iter().take(most).map(|check| textwrap::indent(&fault(check), "  ")).collect();
    text += &shown.join("\n");
    text
}

/// Where, what was found, why that is not it, and how to look.
pub fn fault(check: &CheckVerdict) -> String {
    let mut text = String::new();
    match (&check.file, check.line) {
        (Some(file), Some(line)) => {
            let _ =
                writeln!(text, "{BOLD}{file}:{line}{BOLD:#}  {}", sanitize(check.found.as_deref().unwrap_or_default()));
        }
        (Some(file), None) if !check.message.starts_with(file.as_str()) => {
            let _ = writeln!(text, "{BOLD}{file}{BOLD:#}");
        }
        (None, _) if check.status == Status::Failed && !check.message.contains(&check.title) => {
            text += &paragraph(&format!("Not met: {}", check.title), "");
        }
        _ => {}
    }
    let waiting = if check.waiting { "Waiting for the cluster. " } else { "" };
    text += &paragraph(&format!("{waiting}{}", check.message), "");
    let labelled = check.details.iter().map(|detail| (detail.label.as_str(), &detail.text));
    let labelled = labelled
        .chain(check.expected.iter().map(|said| ("the cluster said", said)))
        .chain(check.look.iter().map(|command| ("look", command)));
    for (label, content) in labelled {
        let content = sanitize(content);
        let content = if content.contains('\n') {
            format!("\n{}", textwrap::indent(&content, "  "))
        } else {
            format!(" {content}")
        };
        let _ = writeln!(text, "{DIM}{label}:{DIM:#}{content}");
    }
    text
}

/// Wrapped so that it still fits when indented.
fn paragraph(text: &str, indent: &str) -> String {
    layout::fill(&sanitize(text), layout::width() - 2, indent, indent)
}
