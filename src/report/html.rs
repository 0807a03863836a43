//! One self-contained page for the instructor.

use std::cmp::Reverse;

use base64::Engine;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::markup::{self, BASE_STYLE, Templates};
use super::wording::{check_name, count, judged_counts};
use crate::check::{CheckVerdict, Judged, Report, Status, StepVerdict, Submission};
use crate::error::Result;

const STYLE: &str = include_str!("html/page.css");
const SCRIPT: &str = include_str!("html/page.js");
const MOST_FAILED: usize = 10;
/// How many rows the page shows at once.
const PAGE_SIZE: usize = 100;

/// Something that the page can pick submissions by.
struct Group {
    key: &'static str,
    label: &'static str,
    holds: fn(&Submission) -> bool,
}

const GROUPS: [Group; 9] = [
    Group { key: "failed", label: "Fell short", holds: |one| one.status == Status::Failed },
    Group { key: "passed", label: "Passed", holds: |one| one.status == Status::Passed },
    Group { key: "error", label: "Not graded", holds: |one| one.status == Status::Error },
    Group { key: "noted", label: "With a note", holds: |one| !one.notes.is_empty() },
    Group { key: "late", label: "Late", holds: |one| one.late },
    Group {
        key: "solved",
        label: "With a step that labrun solved",
        holds: |one| one.steps.iter().any(|step| step.solved),
    },
    Group { key: "unseen", label: "Needs a hand-in", holds: |one| one.steps.iter().any(|step| step.needs_hand_in) },
    Group { key: "record", label: "Judged by a hand-in", holds: |one| one.judged == Some(Judged::HandIn) },
    Group { key: "files", label: "Judged by files", holds: |one| one.judged == Some(Judged::Files) },
];

pub fn render(report: &Report) -> Result<String> {
    let templates = Templates::new()?;
    let all = &report.submissions;
    let graded: Vec<&Submission> = all.iter().filter(|submission| submission.score.is_some()).collect();
    let mut scores: Vec<u32> = graded.iter().filter_map(|submission| submission.score).collect();
    scores.sort_unstable();
    let size = |group: &Group| all.iter().filter(|submission| (group.holds)(submission)).count();
    let mut by_id: IndexMap<&str, Vec<&StepVerdict>> = IndexMap::new();
    graded.iter().flat_map(|one| &one.steps).for_each(|step| by_id.entry(&step.id).or_default().push(step));
    // Where tasks are drawn, a column of the grid holds a different one in each row.
    let widest = all.iter().map(|one| &one.steps[..]).max_by_key(|steps| steps.len()).unwrap_or_default();
    let column = |step: &StepVerdict| match by_id.get(step.id.as_str()).filter(|_| !report.draws_tasks) {
        Some(verdicts) => rate(verdicts),
        None => json!({ "number": step.number, "title": if report.draws_tasks { "" } else { &step.title } }),
    };
    let rows: Vec<Row> = all.iter().map(|submission| Row::new(&templates, submission)).collect::<Result<_>>()?;
    let page = json!({
        "lab": report.lab,
        "lab_version": report.lab_version,
        "size": count(all.len(), "submission"),
        "judged": judged_counts(all),
        "sizes": GROUPS.iter().map(|group| (group.key, size(group))).collect::<IndexMap<_, _>>(),
        "groups": GROUPS.iter().map(|group| json!({ "key": group.key, "label": group.label, "size": size(group) })).collect::<Vec<_>>(),
        "graded": graded.len(),
        "max_score": all.first().map(|first| first.max_score),
        "mean": mean(&scores),
        "median": mean(&scores[scores.len().saturating_sub(1) / 2..scores.len().min(scores.len() / 2 + 1)]),
        "draws_tasks": report.draws_tasks,
        "steps": widest.iter().map(column).collect::<Vec<_>>(),
        "rates": by_id.values().map(|verdicts| rate(verdicts)).collect::<Vec<_>>(),
        "most_failed": most_failed(all),
        "first_rows": rows.iter().take(PAGE_SIZE).map(|row| [&row.summary, &row.detail]).collect::<Vec<_>>(),
        "further_rows": rows.len().saturating_sub(PAGE_SIZE),
        "data": data(&rows),
        "style": format!("{BASE_STYLE}{STYLE}"),
        "script": SCRIPT,
        "script_hash": base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT)),
    });
    templates.render("page.html", &page)
}

/// A submission as markup.
struct Row<'a> {
    submission: &'a Submission,
    summary: String,
    detail: String,
}

impl<'a> Row<'a> {
    fn new(templates: &Templates, submission: &'a Submission) -> Result<Self> {
        let row = markup::submission(submission);
        Ok(Self {
            submission,
            summary: templates.render("summary.html", &row)?,
            detail: templates.render("detail.html", &row)?,
        })
    }
}

/// What the script builds rows from. Most lines of markup recur across a class, so each is stored once, and a row
/// lists the numbers of its lines.
fn data(rows: &[Row]) -> String {
    let mut lines: IndexSet<&str> = IndexSet::new();
    let mut packed = Vec::new();
    for Row { submission, summary, detail } in rows {
        let [summary, detail]: [Vec<usize>; 2] =
            [summary, detail].map(|markup| markup.lines().map(|line| lines.insert_full(line).0).collect());
        let groups: Vec<&str> =
            GROUPS.iter().filter(|group| (group.holds)(submission)).map(|group| group.key).collect();
        packed.push(json!([submission.name, submission.lms_id, submission.score, groups, summary, detail]));
    }
    // Inside a script element, only `<` can begin something that HTML acts on.
    json!({ "pageSize": PAGE_SIZE, "lines": lines, "rows": packed }).to_string().replace('<', "\\u003c")
}

fn mean(scores: &[u32]) -> Option<String> {
    let sum: f64 = scores.iter().copied().map(f64::from).sum();
    (!scores.is_empty()).then(|| format!("{:.1}", sum / scores.len() as f64).trim_end_matches(".0").to_owned())
}

/// How the class did in one step, from the verdicts of those who had it, of whom there is at least one.
fn rate(graded: &[&StepVerdict]) -> Value {
    let step = graded[0];
    let passed = graded.iter().filter(|verdict| verdict.outcome() == Status::Passed).count();
    // Rounded down, so that 100% means everyone.
    let percent = (passed * 100).checked_div(graded.len()).unwrap_or(0);
    let scores: Vec<u32> = graded.iter().filter_map(|verdict| verdict.score).collect();
    json!({
        "number": step.number,
        "title": step.title,
        "id": step.id,
        "passed": passed,
        "of": graded.len(),
        "percent": percent,
        "mean": mean(&scores),
        "max_score": step.max_score,
    })
}

/// One of the lab's checks, and who failed it.
struct Tally<'a> {
    step: usize,
    step_id: &'a str,
    /// Counted from the step's end, since grading may put a check of its own first.
    position: usize,
    check: &'a CheckVerdict,
    /// It failed only in steps that need a hand-in.
    needs_hand_in: bool,
    rows: Vec<usize>,
    messages: IndexMap<&'a str, usize>,
}

impl Tally<'_> {
    fn counts(&self, position: usize, check: &CheckVerdict) -> bool {
        if !check.id.is_empty() && !self.check.id.is_empty() {
            return check.id == self.check.id;
        }
        // A title may hold names and numbers that were drawn for one learner.
        let (one, other) = (&self.check.title, &check.title);
        self.position == position && (one == other || strsim::normalized_levenshtein(one, other) >= 0.5)
    }
}

fn most_failed(class: &[Submission]) -> Vec<Value> {
    let mut tallies: Vec<Tally> = Vec::new();
    for (row, submission) in class.iter().enumerate().filter(|(_, submission)| submission.score.is_some()) {
        for &StepVerdict { number: step, id: ref step_id, ref checks, needs_hand_in, .. } in &submission.steps {
            for (position, check) in checks.iter().rev().enumerate().filter(|(_, check)| check.is_fault()) {
                let known = tallies.iter().position(|tally| tally.step_id == step_id && tally.counts(position, check));
                let index = known.unwrap_or_else(|| {
                    tallies.push(Tally {
                        step,
                        step_id,
                        position,
                        check,
                        needs_hand_in,
                        rows: Vec::new(),
                        messages: IndexMap::new(),
                    });
                    tallies.len() - 1
                });
                let tally = &mut tallies[index];
                tally.needs_hand_in &= needs_hand_in;
                if tally.rows.last() != Some(&row) {
                    tally.rows.push(row);
                }
                *tally.messages.entry(&check.message).or_default() += 1;
            }
        }
    }
    tallies.sort_by_key(|tally| (Reverse(tally.rows.len()), tally.step, Reverse(tally.position)));
    let shown = |tally: &Tally| {
        let commonest = tally.messages.iter().min_by_key(|(_, times)| Reverse(**times)).map(|(message, _)| message);
        json!({
            "step": tally.step,
            "step_id": tally.step_id,
            "title": check_name(tally.check),
            "needs_hand_in": tally.needs_hand_in,
            "rows": tally.rows,
            "message": commonest,
        })
    };
    tallies.iter().take(MOST_FAILED).map(shown).collect()
}
