//! The file that Moodle's gradebook imports. A mark that is no number fails the whole import, so there is no row of points.

use labrun_engine::grade::Roster;

use super::csv::{table, text};
use super::gradebook::{Gradebook, Learner};
use super::wording::{is_forfeited, trouble};
use crate::check::{Report, Status, StepVerdict};
use crate::error::{Error, Result};

/// The import finds a user by one of these.
const USER_COLUMNS: [&str; 4] = ["Email address", "Email", "ID number", "Username"];

pub fn ensure_usable(roster: &Roster) -> Result<()> {
    if USER_COLUMNS.iter().any(|heading| roster.column(heading).is_some()) {
        return Ok(());
    }
    let file = &roster.file;
    Err(Error::usage(format!(
        "{file} has no column `Email address`, `ID number` or `Username`, and --format moodle needs one"
    ))
    .with_help("give the assignment's grading worksheet, or the export of Moodle's gradebook, as --roster"))
}

pub fn render(gradebook: &Gradebook, report: &Report) -> Result<String> {
    let roster = &gradebook.roster;
    let mut kept = [&roster.id_columns[..], &roster.name_columns].concat();
    kept.sort_unstable();
    let headings = kept.iter().map(|column| text(&roster.headings[*column]));
    let headings = headings.chain([text(&gradebook.column()?.heading), "Late".into(), "Feedback comments".into()]);
    let learners = gradebook.learners(report).into_iter().map(|learner| {
        let late = if learner.submission().is_some_and(|one| one.late) { "late" } else { "" };
        let ids = kept.iter().map(|column| text(learner.row.cell(*column)));
        ids.chain([gradebook.mark(&learner), late.into(), text(&comment(&learner))]).collect()
    });
    table([headings.collect()].into_iter().chain(learners))
}

/// The learner may be shown this, so it has no notes, which name classmates.
fn comment(learner: &Learner) -> String {
    let Some(submission) = learner.submission() else { return String::new() };
    if let Some(why) = trouble(submission) {
        return format!("No score: {why}");
    }
    let listed = |title: &str, is_meant: &dyn Fn(&StepVerdict) -> bool| {
        let short = submission.steps.iter().filter(|step| step.outcome() != Status::Passed && is_meant(step));
        let steps: Vec<String> = short.map(|step| format!("{} ({})", step.number, step.title)).collect();
        (!steps.is_empty()).then(|| format!("{title}: {}", steps.join(", ")))
    };
    let sentences = [
        listed("Steps short of full points", &|step| !is_forfeited(step) && !step.needs_hand_in),
        listed("Steps that labrun solved, which earn nothing", &is_forfeited),
        listed("Steps that need a hand-in from `labrun submit`", &|step| step.needs_hand_in),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(". ")
}
