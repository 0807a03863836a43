use labrun_engine::Engine;

use super::Which;
use crate::error::{Exit, Result};
use crate::report;

/// Flag a task of an exam, to return to it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun flag 7\n  labrun flag 7 --clear")]
pub struct Args {
    /// A task's number or id
    task: String,
    /// Take the flag off
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let attempt = self.which.find(engine).await?;
        attempt.flag(self.task, !self.clear).await?;
        let overview = attempt.overview().await?;
        let flagged = overview.steps.iter().filter(|step| overview.summary.flagged.contains(&step.id));
        let numbers = Vec::from_iter(flagged.map(|step| step.number.to_string())).join(", ");
        report::print(&format!("Flagged: {}\n", if numbers.is_empty() { "none" } else { &numbers }))
            .map(|()| Exit::Passed)
    }
}
