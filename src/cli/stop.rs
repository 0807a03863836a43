use super::Which;
use crate::attempt::shell_word;
use crate::error::{Exit, Result};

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
    pub async fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        let workspace = attempt.record.workspace.clone();
        if self.delete {
            attempt.delete().await?;
            eprintln!("Deleted the cluster. Your files are still in {}.", workspace.display());
        } else {
            attempt.cluster.stop().await?;
            let (lab, dir) = (shell_word(attempt.record.lab.as_ref()), shell_word(&workspace));
            eprintln!("Stopped. To resume: labrun start {lab} --dir {dir}");
        }
        Ok(Exit::Passed)
    }
}
