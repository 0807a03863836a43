use crate::error::{Exit, Result};
use crate::lab::Schema;
use crate::report;

/// Print the JSON Schema of a lab's files, for an editor
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun schema > .schema/lab.json\n  labrun schema tests")]
pub struct Args {
    #[arg(default_value = "lab")]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// lab.yaml
    Lab,
    /// tests.yaml
    Tests,
    /// A reusable check
    Check,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let schema = match self.file {
            File::Lab => Schema::Lab,
            File::Tests => Schema::Tests,
            File::Check => Schema::Check,
        };
        report::print(&schema.json())?;
        Ok(Exit::Passed)
    }
}
