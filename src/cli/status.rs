use labrun_engine::Engine;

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
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        report::print(&report::attempt::status(&self.which.find(engine).await?.overview().await?))?;
        Ok(Exit::Passed)
    }
}
