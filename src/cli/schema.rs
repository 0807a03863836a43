use crate::error::{Exit, Result};
use crate::lab::Schema;
use crate::report;

/// Print the JSON Schema of a lab's files, for an editor
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun schema > .schema/lab.json\n  labrun schema tests")]
pub struct Args {
    #[arg(default_value = "lab")]
    file: Schema,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        report::print(&self.file.json())?;
        Ok(Exit::Passed)
    }
}
