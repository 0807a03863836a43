use std::time::Instant;

use super::Which;
use super::progress::Spinner;
use crate::attempt::{Attempt, Judge};
use crate::check::{Report, StepVerdict, Submission};
use crate::error::{Exit, Result};
use crate::evidence::{Site, Workspace};
use crate::lab::{Check, Lab, Step};
use crate::report::{self, json, text};

/// Check your work against what the cluster said
#[derive(clap::Args)]
pub struct Args {
    /// A step's number or id [default: every step]
    step: Option<String>,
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
        let (started, mut attempt) = (Instant::now(), self.which.find()?);
        let lab = attempt.lab()?;
        let steps = match &self.step {
            Some(name) => std::slice::from_ref(lab.step(name)?),
            None => &lab.steps,
        };
        let name = attempt.record.workspace.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let judged = judge(&attempt, &lab, steps).await.map_err(|error| attempt.with_remedy(error));
        let submission = match &judged {
            Ok(verdicts) => Submission::new(&name, verdicts.clone()),
            Err(error) => Submission::unjudged(&name, steps, error),
        };
        let (seed, seconds) =
            (Some(attempt.record.seed.clone()), (started.elapsed().as_secs_f64() * 10.0).round() / 10.0);
        let mut report = Report::new(&lab, vec![Submission { seed, seconds, ..submission }]);
        if !self.reveal {
            report.withhold();
        }
        match self.format {
            Format::Json => report::print(&json::render(&report))?,
            Format::Text if judged.is_ok() => report::print(&text::submission(&report.submissions[0]))?,
            Format::Text => {}
        }
        attempt.note_verdicts(&judged?).await?;
        Ok(report.exit())
    }
}

async fn judge(attempt: &Attempt, lab: &Lab, steps: &[Step]) -> Result<Vec<StepVerdict>> {
    attempt.expect_running()?;
    let (site, workspace) = (Site::new(lab, &attempt.cluster).await?, Workspace::open(&attempt.record.workspace)?);
    site.expect_working().await?;
    let spinner = Spinner::new();
    let on_wait = |check: &Check| spinner.say(&format!("Waiting for the cluster: {}", check.title));
    let judge = Judge { site: &site, workspace: &workspace, on_wait: Some(&on_wait) };
    let mut verdicts = Vec::new();
    for step in steps {
        verdicts.push(judge.step(step).await?);
    }
    Ok(verdicts)
}
