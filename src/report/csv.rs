//! A spreadsheet: a row for each submission and a column for each step.

use super::visible;
use super::wording::trouble;
use crate::check::{Report, Submission};
use crate::error::{Context, Result};

pub fn render(report: &Report) -> Result<String> {
    let steps = report.submissions.first().map_or(&[][..], |first| &first.steps);
    let mut header = ["name", "status", "score", "max_score"].map(str::to_owned).to_vec();
    header.extend(steps.iter().map(|step| format!("{} {}", step.number, step.id)));
    header.extend(["error", "notes"].map(str::to_owned));
    let mut table = csv::Writer::from_writer(Vec::new());
    for record in [header].into_iter().chain(report.submissions.iter().map(row)) {
        table.write_record(record).context("write CSV")?;
    }
    let text = String::from_utf8(table.into_inner().context("write CSV")?).context("write CSV")?;
    // Without the mark, Excel reads UTF-8 in a legacy encoding. Plain ASCII spares other readers the mark.
    Ok(if text.is_ascii() { text } else { format!("\u{feff}{text}") })
}

fn row(submission: &Submission) -> Vec<String> {
    // A row without a total has no step scores either, so no formula can add up a part of one.
    let number = |score: Option<u32>| submission.score.and(score).map_or_else(String::new, |score| score.to_string());
    let mut row = vec![text(&submission.name), submission.status.to_string()];
    row.extend([number(submission.score), submission.max_score.to_string()]);
    row.extend(submission.steps.iter().map(|step| number(step.score)));
    row.extend([text(trouble(submission).unwrap_or_default()), text(&submission.notes.join(" "))]);
    row
}

/// A cell that no spreadsheet takes for a formula.
fn text(cell: &str) -> String {
    let cell = visible::line(&cell.replace('\n', " "));
    let formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula { format!("'{cell}") } else { cell }
}
