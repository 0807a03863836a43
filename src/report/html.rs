//! One self-contained page for the instructor. The template escapes every value that it is given.

use std::cmp::Reverse;

use base64::Engine;
use indexmap::IndexMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::wording::{count, place, points, step_name, trouble};
use crate::check::{CheckVerdict, Report, Status, StepVerdict, Submission};
use crate::error::{Context, Result};

const TEMPLATE: &str = include_str!("html/page.html");
const STYLE: &str = include_str!("html/page.css");
const SCRIPT: &str = include_str!("html/page.js");
const MOST_FAILED: usize = 10;

pub fn render(report: &Report) -> Result<String> {
    let all = &report.submissions;
    let graded: Vec<&Submission> = all.iter().filter(|submission| submission.score.is_some()).collect();
    let mut scores: Vec<u32> = graded.iter().filter_map(|submission| submission.score).collect();
    scores.sort_unstable();
    let with = |status| all.iter().filter(|submission| submission.status == status).count();
    let steps = all.first().map_or(&[][..], |first| &first.steps);
    let page = json!({
        "lab": report.lab,
        "lab_version": report.lab_version,
        "size": count(all.len(), "submission"),
        "passed": with(Status::Passed),
        "failed": with(Status::Failed),
        "ungraded": with(Status::Error),
        "noted": all.iter().filter(|submission| !submission.notes.is_empty()).count(),
        "graded": graded.len(),
        "max_score": all.first().map(|first| first.max_score),
        "mean": mean(&scores),
        "median": mean(&scores[scores.len().saturating_sub(1) / 2..scores.len().min(scores.len() / 2 + 1)]),
        "steps": steps.iter().enumerate().map(|(index, step)| column(index, step, &graded)).collect::<Vec<_>>(),
        "most_failed": most_failed(all),
        "rows": all.iter().map(row).collect::<Vec<_>>(),
        "style": STYLE,
        "script": SCRIPT,
        "script_hash": base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT)),
    });
    let context = tera::Context::from_serialize(&page).context("write the HTML page")?;
    tera::Tera::one_off(TEMPLATE, &context, true).context("write the HTML page")
}

fn mean(scores: &[u32]) -> Option<String> {
    let sum: f64 = scores.iter().copied().map(f64::from).sum();
    (!scores.is_empty()).then(|| format!("{:.1}", sum / scores.len() as f64).trim_end_matches(".0").to_owned())
}

fn column(index: usize, step: &StepVerdict, graded: &[&Submission]) -> Value {
    let passed = graded.iter().filter(|submission| submission.steps[index].status == Status::Passed).count();
    // Rounded down, so that 100% means everyone.
    let percent = (passed * 100).checked_div(graded.len()).unwrap_or(0);
    json!({ "number": step.number, "title": step.title, "passed": passed, "percent": percent })
}

/// One of the lab's checks, and who failed it.
struct Tally<'a> {
    step: usize,
    /// Counted from the step's end, since grading may put a check of its own first.
    position: usize,
    title: &'a str,
    rows: Vec<usize>,
    messages: IndexMap<&'a str, usize>,
}

fn most_failed(class: &[Submission]) -> Vec<Value> {
    let mut tallies: Vec<Tally> = Vec::new();
    for (row, submission) in class.iter().enumerate().filter(|(_, submission)| submission.score.is_some()) {
        for StepVerdict { number: step, checks, .. } in &submission.steps {
            for (position, check) in checks.iter().rev().enumerate().filter(|(_, check)| check.is_fault()) {
                let (step, title) = (*step, check.title.as_str());
                // A title may hold names and numbers that were drawn for one learner.
                let alike = |other: &str| other == title || strsim::normalized_levenshtein(other, title) >= 0.5;
                let known = tallies
                    .iter()
                    .position(|tally| (tally.step, tally.position) == (step, position) && alike(tally.title));
                let index = known.unwrap_or_else(|| {
                    tallies.push(Tally { step, position, title, rows: Vec::new(), messages: IndexMap::new() });
                    tallies.len() - 1
                });
                tallies[index].rows.push(row);
                *tallies[index].messages.entry(&check.message).or_default() += 1;
            }
        }
    }
    tallies.sort_by_key(|tally| (Reverse(tally.rows.len()), tally.step, Reverse(tally.position)));
    let shown = |tally: &Tally| {
        let commonest = tally.messages.iter().min_by_key(|(_, times)| Reverse(**times)).map(|(message, _)| message);
        json!({ "step": tally.step, "title": tally.title, "rows": tally.rows, "message": commonest })
    };
    tallies.iter().take(MOST_FAILED).map(shown).collect()
}

fn row(submission: &Submission) -> Value {
    let step = |step: &StepVerdict| {
        json!({
            "number": step.number,
            "name": step_name(step),
            // Without a total, no part of the row is a verdict.
            "status": if submission.score.is_some() { step.status } else { Status::Error },
            "points": points(submission.score.and(step.score), step.max_score),
            "faults": step.faults().map(fault).collect::<Vec<_>>(),
            "skipped": step.checks.iter().filter(|check| check.skipped).count(),
        })
    };
    json!({
        "name": submission.name,
        "status": submission.status,
        "score": submission.score.map_or_else(String::new, |score| score.to_string()),
        "points": points(submission.score, submission.max_score),
        "trouble": trouble(submission),
        "notes": submission.notes,
        "seed": submission.seed,
        "steps": submission.steps.iter().map(step).collect::<Vec<_>>(),
    })
}

fn fault(check: &CheckVerdict) -> Value {
    let known = [("found", &check.found), ("expected", &check.expected)];
    let facts = known.into_iter().filter_map(|(label, text)| Some((label, text.as_ref()?)));
    let details = check.details.iter().map(|detail| (detail.label.as_str(), &detail.text));
    let facts = facts.chain(details).chain(check.look.iter().map(|look| ("look", look)));
    json!({
        "title": check.title,
        "place": place(check),
        "message": check.message,
        "facts": facts.map(|(label, text)| json!({ "label": label, "text": text.trim_end() })).collect::<Vec<_>>(),
    })
}
