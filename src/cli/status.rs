use super::Which;
use crate::error::{Exit, Result};
use crate::report::{self, text};

/// Show how far you are, as of your last check
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        let lab = attempt.lab()?;
        let state = if attempt.cluster.is_running() { "running" } else { "stopped" };
        let steps = text::progress(lab.steps.iter().map(|step| (step, attempt.record.passed.contains(&step.id))));
        report::print(&format!("{} in {}, cluster {state}\n\n{steps}", lab.id, attempt.record.workspace.display()))?;
        Ok(Exit::Passed)
    }
}
