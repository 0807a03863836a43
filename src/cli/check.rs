use std::time::Instant;

use super::Which;
use super::progress::Spinner;
use crate::attempt::{Attempt, Judge};
use crate::check::{Report, StepVerdict, Submission};
use crate::error::{Exit, Result};
use crate::lab::{Check, Lab, Step};
use crate::report::{self, json, text};

/// Check your work against what the cluster said
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun check\n  labrun check 3\n  labrun check --watch")]
pub struct Args {
    /// A step's number or id [default: every step]
    step: Option<String>,
    /// Show the task and its checks, again at every change, and move on when it passes
    #[arg(long, short, conflicts_with = "format")]
    watch: bool,
    /// The form of the result
    #[arg(long, value_name = "F", default_value = "text")]
    format: Format,
    /// Also show the answers that the cluster gave
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    which: Which,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let mut attempt = self.which.find()?;
        let lab = attempt.lab()?;
        if lab.is_seeded() {
            attempt.ensure_own_seed()?;
        }
        let only = self.step.as_ref().map(|name| lab.step(name)).transpose()?;
        loop {
            if self.watch && !super::watch::watch(&mut attempt, &lab, only, self.reveal).await? {
                return Ok(Exit::Interrupted);
            }
            // A step that passed earlier may have been broken since, and then the watch goes back to it.
            let exit = self.check(&mut attempt, &lab, only).await?;
            if !self.watch || exit != Exit::FellShort {
                return Ok(exit);
            }
        }
    }

    async fn check(&self, attempt: &mut Attempt, lab: &Lab, only: Option<&Step>) -> Result<Exit> {
        let (started, steps) = (Instant::now(), only.map_or(lab.steps.as_slice(), std::slice::from_ref));
        let name = attempt.record.workspace.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let judged = judge(attempt, lab, steps, true).await.map_err(|error| attempt.with_remedy(error));
        // Saved before it is shown, so that a pass that the learner has seen is never lost.
        let noted = judged.as_ref().map_err(Clone::clone).and_then(|verdicts| attempt.note_verdicts(verdicts));
        let submission = match &judged {
            Ok(verdicts) => Submission::new(&name, verdicts.clone()),
            Err(error) => Submission::unjudged(&name, steps, error),
        };
        let (seed, seconds) =
            (Some(attempt.record.seed.clone()), (started.elapsed().as_secs_f64() * 10.0).round() / 10.0);
        let mut report = Report::new(lab, vec![Submission { seed, seconds, ..submission }]);
        if !self.reveal {
            report.withhold();
        }
        match self.format {
            Format::Json => report::print(&json::render(&report))?,
            Format::Text if judged.is_ok() => report::print(&text::submission(&report.submissions[0]))?,
            Format::Text => {}
        }
        noted?;
        if self.format == Format::Text && (only.is_none() || report.exit() == Exit::Passed) {
            point_onward(attempt, lab);
        }
        Ok(report.exit())
    }
}

/// Says what there is to do next.
pub(super) fn point_onward(attempt: &Attempt, lab: &Lab) {
    match attempt.current_step(lab) {
        Some(step) => {
            eprintln!("You are at step {}. `labrun show` has its task, and `labrun hint` a hint.", step.number)
        }
        None => eprintln!("That is the whole lab. `labrun stop` stops its cluster."),
    }
}

/// With `patient`, it waits for what a controller has yet to write.
pub(super) async fn judge(attempt: &Attempt, lab: &Lab, steps: &[Step], patient: bool) -> Result<Vec<StepVerdict>> {
    attempt.ensure_running()?;
    let (lab_cluster, workspace) = (attempt.lab_cluster(lab).await?, attempt.workspace()?);
    lab_cluster.ensure_working().await?;
    let spinner = Spinner::new();
    let on_wait = |check: &Check| spinner.say(&format!("Waiting for the cluster to confirm: {}", check.title));
    let judge = Judge { lab_cluster: &lab_cluster, workspace: &workspace, on_wait: patient.then_some(&on_wait) };
    let mut verdicts = Vec::new();
    for step in steps {
        verdicts.push(judge.step(step).await?);
    }
    Ok(verdicts)
}
