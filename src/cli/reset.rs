use labrun_engine::Engine;
use labrun_engine::attempt::StepView;

use super::Which;
use crate::error::{Error, Exit, Result};
use crate::report::{self, markdown};
use crate::terminal::progress;

/// Go back to the start of a step, or start over
#[derive(clap::Args)]
#[command(after_help = "\
The cluster is made anew. Earlier steps keep their files and their verdicts; the files of this step and
later ones are moved to .labrun-kept/. An earlier step that has not passed is done by labrun, and loses its points.
Where solutions are not given, such a reset is refused.

Examples:
  labrun reset 3
  labrun reset")]
pub struct Args {
    /// A step's number or id [default: the first]
    step: Option<String>,
    /// In an exam or a pool of tasks: yes, lose the work of every task
    #[arg(long, conflicts_with = "step")]
    start_over: bool,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let name = self.step.unwrap_or_else(|| "1".to_owned());
        let attempt = self.which.find(engine).await?;
        let before = attempt.overview().await?;
        if !self.start_over && (before.is_exam || before.is_pool) {
            return Err(Error::usage("here the only reset is to start over, which loses the work of every task")
                .with_help("if you mean that, run `labrun reset --start-over`"));
        }
        let (overview, failing) = attempt.reset(name.clone()).await?;
        report::print(&progress::take_kept_files())?;
        for number in failing {
            note!("Step {number} does not pass; `labrun check {number}` says why.");
        }
        let step = overview.step(&name)?;
        for StepView { number, .. } in overview.steps[..step.number - 1].iter().filter(|earlier| earlier.solved) {
            note!(
                "labrun did step {number}, so it earns nothing when it is marked. `labrun reset {number}` lets you do it yourself."
            );
        }
        note!("The cluster is at the start of step {}.\n", step.number);
        report::print(&markdown::step(&overview, step))?;
        Ok(Exit::Passed)
    }
}
