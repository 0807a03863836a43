use crate::error::{Exit, Result};
use crate::lab::Lab;
use crate::report;

/// Find the mistakes in a lab's files, without a cluster
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun lint ./my-lab")]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let lab = Lab::lint(&crate::settings::library().find(&self.lab)?)?;
        let checks: usize = lab.steps.iter().map(|step| step.checks.len()).sum();
        report::print(&format!("{}: no problems in {} steps and {checks} checks.\n", lab.id, lab.steps.len()))?;
        Ok(Exit::Passed)
    }
}
