use std::io::IsTerminal;

use indicatif::HumanBytes;
use labrun_engine::Engine;
use labrun_engine::upkeep::Removable;

use crate::error::{Context, Exit, Result};
use crate::{report, terminal};

/// Remove what is no longer needed; never a workspace
#[derive(clap::Args)]
#[command(after_help = "\
It removes attempts whose workspace is gone, and what killed commands left behind.

Examples:
  labrun clean --dry-run
  labrun clean --all")]
pub struct Args {
    /// Also remove every other attempt's cluster and progress, the fetched programs, and the verdicts of unfinished gradings
    #[arg(long)]
    all: bool,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before removing an attempt
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let items = engine.removable(self.all).await?;
        let asks =
            items.iter().any(Removable::is_attempt) && !self.yes && !self.dry_run && std::io::stdin().is_terminal();
        if items.is_empty() {
            report::print("There is nothing to remove.\n")?;
        }
        if asks || self.dry_run {
            items.iter().try_for_each(|item| report::print(&format!("Would remove {}\n", describe(item))))?;
        }
        if self.dry_run || (asks && !agrees()?) {
            return Ok(Exit::Passed);
        }
        let mut exit = Exit::Passed;
        for item in items {
            let what = describe(&item);
            match engine.remove(item).await {
                Ok(()) => report::print(&format!("Removed {what}\n"))?,
                Err(error) => {
                    terminal::complain(&error);
                    exit = error.fault.exit();
                }
            }
        }
        Ok(exit)
    }
}

fn describe(item: &Removable) -> String {
    report::sanitize(&format!("{} ({})", item.description, HumanBytes(item.bytes)))
}

fn agrees() -> Result<bool> {
    terminal::write_note("Go ahead? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).context("read your answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
