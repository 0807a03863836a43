use super::Which;
use crate::error::{Exit, Result};
use crate::report;

/// Show how far you are, as of your last check
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun status")]
pub struct Args {
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        report::print(&report::attempt::status(&attempt, &attempt.lab()?))?;
        Ok(Exit::Passed)
    }
}
