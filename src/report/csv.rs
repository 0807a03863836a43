//! A spreadsheet: a row for each submission and a column for each domain and step.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::visible;
use super::wording::{check_name, how, step_numbers, trouble};
use crate::check::{CheckVerdict, Report, StepVerdict, Submission};
use crate::error::{Context, Result};
use crate::text::shorten;

/// In characters, of one check's message. Excel holds 32,767 in a cell.
const MAX_MESSAGE: usize = 300;

pub fn render(report: &Report) -> Result<String> {
    let all_steps = || report.submissions.iter().flat_map(|submission| &submission.steps);
    let heading =
        |step: &StepVerdict| if report.draws_tasks { step.id.clone() } else { format!("{} {}", step.number, step.id) };
    let mut steps: IndexMap<&str, String> = all_steps().map(|step| (step.id.as_str(), heading(step))).collect();
    if report.draws_tasks {
        steps.sort_keys();
    }
    let domains: IndexSet<&str> = all_steps().filter_map(|step| step.domain.as_deref()).collect();
    let mut header = ["name", "status", "score", "max_score"].map(str::to_owned).to_vec();
    header.extend(domains.iter().copied().chain(steps.values().map(String::as_str)).map(text));
    header.extend(["error", "notes", "judged", "late", "lms_id", "solved_steps", "needs_hand_in"].map(str::to_owned));
    header.extend(["started", "submitted", "hints", "resets", "failed_checks"].map(str::to_owned));
    table([header].into_iter().chain(report.submissions.iter().map(|submission| row(submission, &domains, &steps))))
}

pub fn table(rows: impl Iterator<Item = Vec<String>>) -> Result<String> {
    let mut table = csv::Writer::from_writer(Vec::new());
    for record in rows {
        table.write_record(record).context("write CSV")?;
    }
    let text = String::from_utf8(table.into_inner().context("write CSV")?).context("write CSV")?;
    // Without the mark, Excel reads UTF-8 in a legacy encoding. Plain ASCII spares other readers the mark.
    Ok(if text.is_ascii() { text } else { format!("\u{feff}{text}") })
}

/// The cell of a task that was not drawn is empty.
fn row(submission: &Submission, domains: &IndexSet<&str>, steps: &IndexMap<&str, String>) -> Vec<String> {
    // A row without a total has no step scores either, so no formula can add up a part of one.
    let number = |score: Option<u32>| submission.score.and(score).map_or_else(String::new, |score| score.to_string());
    let mut row = vec![text(&submission.name), submission.status.to_string()];
    row.extend([number(submission.score), submission.max_score.to_string()]);
    let of_domains: HashMap<_, _> =
        submission.by_domain().into_iter().map(|domain| (domain.title, domain.score)).collect();
    row.extend(domains.iter().map(|title| number(of_domains.get(title).copied().flatten())));
    let of_steps: HashMap<_, _> = submission.steps.iter().map(|step| (step.id.as_str(), step.score)).collect();
    row.extend(steps.keys().map(|id| number(of_steps.get(id).copied().flatten())));
    row.extend([text(trouble(submission).unwrap_or_default()), text(&submission.notes.join(" "))]);
    row.push(submission.judged.map(how).unwrap_or_default().to_owned());
    row.push(if submission.late { "late" } else { "" }.to_owned());
    row.push(text(submission.lms_id.as_deref().unwrap_or_default()));
    row.extend([step_numbers(submission, |step| step.solved), step_numbers(submission, |step| step.needs_hand_in)]);
    row.extend(submission.attempt.as_ref().map_or_else(Default::default, |attempt| {
        let time = |time: jiff::Timestamp| format!("{time:.0}");
        let started = attempt.started.map(time).unwrap_or_default();
        [started, time(attempt.submitted), attempt.hints.to_string(), attempt.resets.to_string()]
    }));
    row.push(text(&failed_checks(submission)));
    row
}

fn failed_checks(submission: &Submission) -> String {
    let entry = |number: usize, check: &CheckVerdict| {
        let lost = check.points.map(|points| format!(", 0/{points}")).unwrap_or_default();
        format!("Step {number}, {}{lost}: {}", check_name(check), shorten(&check.message, MAX_MESSAGE))
    };
    let steps = submission.steps.iter().filter(|_| submission.score.is_some());
    steps.flat_map(|step| step.faults().map(|check| entry(step.number, check))).collect::<Vec<_>>().join(" | ")
}

/// A cell that no spreadsheet takes for a formula.
pub fn text(cell: &str) -> String {
    let cell = visible::line(&cell.replace('\n', " "));
    let formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula { format!("'{cell}") } else { cell }
}
