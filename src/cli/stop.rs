use super::Which;
use crate::error::{Exit, Result};

/// Stop the cluster; `start` resumes it
#[derive(clap::Args)]
pub struct Args {
    /// Also delete the cluster, its history and your progress. Your files stay
    #[arg(long)]
    delete: bool,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        let workspace = attempt.record.workspace.clone();
        if self.delete {
            attempt.delete().await?;
            eprintln!("Deleted the cluster. Your files are still in {}.", workspace.display());
        } else {
            attempt.cluster.stop().await?;
            eprintln!("Stopped. `labrun start` resumes the attempt in {}.", workspace.display());
        }
        Ok(Exit::Passed)
    }
}
