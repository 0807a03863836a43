//! GitHub Actions: annotations for the log, and Markdown for the job's summary.
//!
//! The runner looks for `##[command]` anywhere in a line that is not itself a command. So the log gets nothing but
//! whole commands, and a learner's text is only ever the escaped data of one.

use std::io::Write;

use super::wording::{
    count, explain, explain_check, how, judged, judged_counts, points, preamble, remarks, remedy, step_name,
    step_numbers, trouble,
};
use crate::check::{CheckVerdict, Report, Status, StepVerdict, Submission};
use crate::error::{Context, Result};
use crate::text::shorten;

/// GitHub drops a step's further annotations of one level without a word.
const MAX_ANNOTATIONS: usize = 10;
/// The runner cuts an annotation at 4,096 characters.
const MAX_MESSAGE: usize = 4000;
/// GitHub drops the whole summary of a step that writes more.
const MAX_SUMMARY: usize = 1024 * 1024;

pub fn annotations(report: &Report) -> String {
    let ungraded = report.submissions.iter().filter_map(|submission| {
        let message = format!("{}\n{}", remedy(submission), trouble(submission)?);
        Some(command("error", &[("title", format!("{} was not graded", submission.name))], &message))
    });
    let mut faults = Vec::new();
    for submission in report.submissions.iter().filter(|submission| submission.status == Status::Failed) {
        for step in submission.steps.iter().filter(|step| step.outcome() == Status::Failed) {
            // A step that forfeited its points may have no failed check.
            let mut checks = step.faults();
            faults.push((0, submission, step, checks.next()));
            faults.extend(checks.zip(1..).map(|(check, rank)| (rank, submission, step, Some(check))));
        }
    }
    // Every failed step gets one annotation before any gets a second.
    faults.sort_by_key(|(rank, ..)| *rank);
    let total = ungraded.clone().count() + faults.len();
    let named = report.submissions.len() > 1;
    let failed = faults.into_iter().map(|(_, submission, step, check)| annotation(submission, named, step, check));
    let mut log: String = ungraded.chain(failed).take(MAX_ANNOTATIONS).collect();
    let mut outcome = outcome(report);
    if total > MAX_ANNOTATIONS {
        outcome += &format!(". {MAX_ANNOTATIONS} of {total} problems are annotated; see the job summary for the rest.");
    }
    let notice: Vec<String> = [outcome].into_iter().chain(about(&report.submissions)).collect();
    log += &command("notice", &[("title", report.lab.clone())], &notice.join("\n"));
    log
}

/// What the log says besides the outcome, a line each.
fn about(class: &[Submission]) -> Vec<String> {
    let solving = class.iter().filter(|submission| submission.steps.iter().any(|step| step.solved)).count();
    let (mut lines, solved) = match class {
        [only] => (preamble(only), format!("Steps that labrun solved: {}.", step_numbers(only, |step| step.solved))),
        _ => {
            (Vec::from_iter(judged_counts(class)), format!("labrun solved steps of {}.", count(solving, "submission")))
        }
    };
    lines.extend((solving > 0).then_some(solved));
    lines
}

fn annotation(submission: &Submission, named: bool, step: &StepVerdict, check: Option<&CheckVerdict>) -> String {
    let mut properties = Vec::new();
    if let Some(check) = check
        && let Some(path) = submission.path_of(check)
    {
        properties.push(("file", path));
        properties.extend(check.line.map(|line| ("line", line.to_string())));
    }
    let whose = if named { format!("{}: ", submission.name) } else { String::new() };
    let earned =
        if step.score > Some(0) { format!(" ({})", points(step.score, step.max_score)) } else { String::new() };
    properties.push(("title", whose + &step_name(step) + &earned));
    let mut lines = remarks(step, submission.judged);
    lines.extend(check.map(explain_check));
    lines.extend(
        check.and_then(|check| check.points).map(|lost| format!("This check earns {}.", points(Some(0), lost))),
    );
    command("error", &properties, &lines.join("\n"))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property =
        |(key, value): &(&str, String)| format!("{key}={}", data(value).replace(':', "%3A").replace(',', "%2C"));
    let properties: Vec<String> = properties.iter().map(property).collect();
    format!("::{level} {}::{}\n", properties.join(","), data(&shorten(message, MAX_MESSAGE)))
}

fn outcome(report: &Report) -> String {
    if let [only] = &report.submissions[..] {
        return points(only.score, only.max_score);
    }
    let with = |status| report.submissions.iter().filter(|submission| submission.status == status).count();
    format!("{} passed, {} failed, {} not graded", with(Status::Passed), with(Status::Failed), with(Status::Error))
}

/// Under GitHub Actions, changes `text` wherever the runner would take it for a command.
pub fn fit_for_log(text: String) -> String {
    if std::env::var_os("GITHUB_ACTIONS").is_none() {
        return text;
    }
    let line =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.to_owned() };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", "## [")
}

/// Adds to the job's summary, if there is one, as much as it has room for.
pub fn append_summary(report: &Report) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let append = || {
        let mut file = std::fs::File::options().append(true).create(true).open(&path)?;
        let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        file.write_all(summary(report, MAX_SUMMARY.saturating_sub(used)).as_bytes())
    };
    append().context(format!("write the job summary to {}", path.display()))
}

/// Markdown of at most `room` bytes. Scores come first, so explanations are what a large class loses.
fn summary(report: &Report, room: usize) -> String {
    const CUT: &str = "\nThe rest does not fit in a job summary. `--format html` holds everything.\n";
    let heading = format!("## {}: {}\n\n", prose(&report.lab), outcome(report));
    let table = match &report.submissions[..] {
        [only] => step_table(only),
        class => class_table(class),
    };
    let named = report.submissions.len() > 1;
    let sections = report.submissions.iter().map(|submission| section(submission, named));
    let mut page = String::new();
    for part in [heading].into_iter().chain(table).chain(sections) {
        if page.len() + part.len() + CUT.len() > room {
            return if CUT.len() <= room { page + CUT } else { page };
        }
        page += &part;
    }
    page
}

fn mark(status: Status) -> &'static str {
    match status {
        Status::Passed => "✅",
        Status::Failed => "❌",
        Status::Error => "⚠️",
    }
}

fn step_table(submission: &Submission) -> Vec<String> {
    if submission.score.is_none() {
        return Vec::new();
    }
    let row = |step: &StepVerdict| {
        format!("| {} | {} | {} |\n", mark(step.outcome()), prose(&step_name(step)), points(step.score, step.max_score))
    };
    ["| | Step | Score |\n| --- | --- | --: |\n".to_owned()]
        .into_iter()
        .chain(submission.steps.iter().map(row))
        .collect()
}

fn class_table(class: &[Submission]) -> Vec<String> {
    let row = |submission: &Submission| {
        let failed = submission.score.map(|_| step_numbers(submission, |step| step.outcome() == Status::Failed));
        let cells = [
            mark(submission.status).to_owned(),
            code(&submission.name).replace('|', "\\|"),
            points(submission.score, submission.max_score),
            failed.unwrap_or_default(),
            step_numbers(submission, |step| step.solved),
            submission.judged.map(how).unwrap_or_default().to_owned(),
        ];
        format!("| {} |\n", cells.join(" | "))
    };
    let head =
        "| | Submission | Score | Failed steps | Solved by labrun | Judged |\n| --- | --- | --: | --- | --- | --- |\n";
    [head.to_owned()].into_iter().chain(class.iter().map(row)).collect()
}

fn section(submission: &Submission, named: bool) -> String {
    let explained = |step: &StepVerdict| {
        let explanation = explain(step, submission.judged);
        (!explanation.is_empty()).then(|| format!("\n**{}**\n\n{}", prose(&step_name(step)), fenced(&explanation)))
    };
    let failed = submission.steps.iter().filter(|step| step.outcome() == Status::Failed).count();
    let (gist, mut body) = match trouble(submission) {
        Some(reason) => ("Why".to_owned(), format!("\n{}\n\n{}", remedy(submission), fenced(reason))),
        None => {
            let gist = if failed > 0 { count(failed, "failed step") } else { "Notes".to_owned() };
            (gist, submission.steps.iter().filter_map(explained).collect())
        }
    };
    if !submission.notes.is_empty() {
        body = format!("\n**Notes**\n\n{}{body}", fenced(&submission.notes.join("\n")));
    }
    if !named {
        return judged(submission).map(|sentence| format!("\n{sentence}\n")).unwrap_or_default() + &body;
    }
    if body.is_empty() {
        return body;
    }
    let heading = format!("{}: {}", code(&submission.name), points(submission.score, submission.max_score));
    format!("\n### {heading}\n\n<details><summary>{gist}</summary>\n{body}\n</details>\n")
}

/// A run of backticks that nothing in `text` can close.
fn backticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(line: &str) -> String {
    format!("{0} {line} {0}", backticks(line, 1))
}

fn fenced(text: &str) -> String {
    format!("{0}text\n{text}\n{0}\n", backticks(text, 3))
}

fn prose(line: &str) -> String {
    line.chars().flat_map(|c| "\\`*_[]<>|&~$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
