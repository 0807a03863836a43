use super::Which;
use super::check::judge;
use super::progress::Spinner;
use crate::check::Status;
use crate::cluster::Backend;
use crate::error::{Error, Exit, Fault, Result};
use crate::report::{self, markdown};

/// Go back to the start of a step, or start over
#[derive(clap::Args)]
#[command(after_help = "\
The cluster is made anew. Earlier steps keep their files and their verdicts; the files of this step and
later ones are moved to .labrun-kept/.

Examples:
  labrun reset 3
  labrun reset")]
pub struct Args {
    /// A step's number or id [default: the first]
    step: Option<String>,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let mut attempt = self.which.find()?;
        let lab = attempt.lab()?;
        let step = lab.step(self.step.as_deref().unwrap_or("1"))?;
        let backend = Backend::choose(Some(attempt.cluster.plan().backend), &lab.needs).map_err(|error| {
            error.with_help("end this attempt with `labrun stop --delete`, and start the lab again")
        })?;
        crate::addon::fetch(backend, &lab.needs).await?;
        let kept = attempt.begin_reset(&lab, step).await?;
        report::print(&report::attempt::kept(&kept))?;
        let passed_before = attempt.record.passed.clone();
        boot(&mut attempt, &lab).await?;

        let verdicts = judge(&attempt, &lab, &lab.steps[..step.number - 1], false).await?;
        attempt.note_verdicts(&verdicts)?;
        for (earlier, verdict) in lab.steps.iter().zip(&verdicts) {
            match (passed_before.contains(&earlier.id), verdict.status == Status::Passed) {
                (true, true) => {}
                (false, true) => attempt.note_solved(earlier)?,
                (_, false) => eprintln!("Step {0} does not pass; `labrun check {0}` says why.", earlier.number),
            }
        }
        eprintln!("The cluster is at the start of step {}.\n", step.number);
        report::print(&markdown::step(&lab, step))?;
        Ok(Exit::Passed)
    }
}

/// Brings the cluster up, which also finishes a reset.
pub(super) async fn boot(attempt: &mut crate::attempt::Attempt, lab: &crate::lab::Lab) -> Result<()> {
    let spinner = Spinner::new();
    attempt.boot(lab, &|message| spinner.say(message)).await.map_err(|error: Error| match error.fault {
        Fault::Lab if attempt.is_resetting() => {
            error.with_help("reset to an earlier step, or start over with `labrun reset`")
        }
        _ if attempt.is_resetting() => attempt.with_remedy(error),
        _ => error,
    })
}
