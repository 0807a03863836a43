use std::path::Path;

use super::Which;
use crate::attempt::{Attempt, shell_word};
use crate::error::{Exit, Result};
use crate::report;

/// Print the variables that point your own shell at the lab's cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  eval \"$(labrun env)\"    # bash and zsh\n  labrun env | source     # fish")]
pub struct Args {
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        report::print(&exports(&self.which.find()?)?)?;
        Ok(Exit::Passed)
    }
}

fn exports(attempt: &Attempt) -> Result<String> {
    Ok(attempt.env()?.iter().map(|(name, value)| format!("export {name}={}\n", shell_word(Path::new(value)))).collect())
}
