//! Verdicts for people to read.

use std::fmt::Write;

use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;

use super::layout::{self, BOLD, DIM};
use super::sanitize;
use super::wording::{self, check_name};
use crate::check::{CheckVerdict, Judged, Report, Status, StepVerdict, Submission};
use crate::error::Fault;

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
    let judged = submission.judged.or(Some(Judged::Live));
    let mut text: String = submission.steps.iter().map(|verdict| judged_step(verdict, judged, most)).collect();
    if submission.steps.len() > 1 {
        let passed = submission.steps.iter().filter(|step| step.outcome() == Status::Passed).count();
        let total = score(submission.score, submission.max_score);
        let _ = writeln!(text, "\n{BOLD}{passed} of {} steps passed, {total}{BOLD:#}", submission.steps.len());
    }
    text + &notes(submission, "")
}

fn notes(submission: &Submission, indent: &str) -> String {
    submission.notes.iter().map(|note| paragraph(&format!("note: {note}"), indent)).collect()
}

/// A graded class: every step of a lone submission, or else each submission with its failed and solved steps.
pub fn class(report: &Report) -> String {
    let mut text = String::new();
    for one in &report.submissions {
        text += &headline(&mark(one.status), &sanitize(&one.name).replace('\n', " "), &score(one.score, one.max_score));
        let about = wording::judged(one).into_iter().chain(wording::circumstances(one)).chain(wording::domains(one));
        let about = Vec::from_iter(about);
        if !about.is_empty() {
            text += &paragraph(&about.join(" "), "  ");
        }
        let body = match &one.error {
            Some(error) if error.fault == Fault::Submission => {
                paragraph(&format!("Not graded: {}\n{}", error.message, wording::remedy(one)), "")
            }
            Some(error) => paragraph(&format!("Not graded: {}", error.message), ""),
            None => one
                .steps
                .iter()
                .filter(|found| {
                    report.submissions.len() == 1
                        || found.status != Status::Passed
                        || found.solved
                        || found.overridden.is_some()
                })
                .map(|found| judged_step(found, one.judged, usize::MAX))
                .collect(),
        };
        text += &textwrap::indent(&body, "  ");
        text += &notes(one, "  ");
    }
    let count = |status| report.submissions.iter().filter(|one| one.status == status).count();
    let _ = writeln!(
        text,
        "\n{BOLD}{} passed, {} failed, {} not graded{BOLD:#}",
        count(Status::Passed),
        count(Status::Failed),
        count(Status::Error)
    );
    let unseen = report.submissions.iter().filter(|one| one.steps.iter().any(|step| step.needs_hand_in)).count();
    if unseen > 0 && report.submissions.len() > 1 {
        let whom = wording::count(unseen, "submission");
        text += &paragraph(&format!("{whom} came as files alone, with steps that need a hand-in."), "");
    }
    text
}

/// A step of a running attempt, and at most `most` of its faults.
pub fn step(verdict: &StepVerdict, most: usize) -> String {
    judged_step(verdict, Some(Judged::Live), most)
}

fn judged_step(verdict: &StepVerdict, judged: Option<Judged>, most: usize) -> String {
    let mut text = headline(
        &mark(verdict.outcome()),
        &format!("{:<2} {}", verdict.number, verdict.title),
        &score(verdict.score, verdict.max_score),
    );
    text += &remarks(verdict, judged);
    let mut faults: Vec<&CheckVerdict> = verdict.faults().collect();
    faults.sort_by_key(|check| check.status != Status::Error);
    let shown: Vec<String> = faults.iter().take(most).map(|check| textwrap::indent(&fault(check), "  ")).collect();
    text += &shown.join("\n");
    text
}

/// What stands between a step's headline and its faults: remarks, and what each check with points earned.
pub(super) fn remarks(verdict: &StepVerdict, judged: Option<Judged>) -> String {
    let mut text: String = wording::remarks(verdict, judged).iter().map(|remark| paragraph(remark, "  ")).collect();
    for (check, earned) in wording::credits(verdict) {
        let opening = format!("  {} {earned} ", mark(check.status));
        text += &layout::fill(&sanitize(&check_name(check)), layout::width() - 2, &opening, "    ");
    }
    text
}

/// Where, what was found, why that is not it, and how to look.
pub fn fault(check: &CheckVerdict) -> String {
    let mut text = if check.hidden { paragraph(&format!("Hidden check: {}", check.title), "") } else { String::new() };
    match (&check.file, check.line) {
        (Some(file), Some(line)) => {
            let _ =
                writeln!(text, "{BOLD}{file}:{line}{BOLD:#}  {}", sanitize(check.found.as_deref().unwrap_or_default()));
        }
        (Some(file), None) if !check.message.starts_with(file.as_str()) => {
            let _ = writeln!(text, "{BOLD}{file}{BOLD:#}");
        }
        (None, _) if check.status == Status::Failed && !check.hidden && !check.message.contains(&check.title) => {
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
