use labrun_engine::Engine;

use super::Which;
use crate::error::{Exit, Result};
use crate::text::shell_word;

/// Stop the cluster; `start` resumes it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun stop\n  labrun stop --delete --dir ~/op-scale")]
pub struct Args {
    /// Also delete the cluster, its history and your progress. Your files stay
    #[arg(long)]
    delete: bool,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let attempt = self.which.find(engine).await?;
        let summary = attempt.summary().await?;
        if self.delete {
            attempt.delete().await?;
            note!("Deleted the cluster. Your files are still in {}.", summary.workspace.display());
        } else {
            attempt.stop().await?;
            let lab = shell_word(summary.lab_location.as_ref());
            note!("Stopped. To resume: labrun start {lab} --dir {}", shell_word(&summary.workspace));
        }
        Ok(Exit::Passed)
    }
}
