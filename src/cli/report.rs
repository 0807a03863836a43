use std::path::PathBuf;

use super::output::Output;
use super::roster::RosterFlags;
use crate::error::{Exit, Result};
use crate::report::saved::{self, Saved};

/// Convert and merge saved JSON reports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun report monday.json late.json --output class.html --output class.csv")]
pub struct Args {
    /// Reports written by `grade --format json`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    roster_flags: RosterFlags,
    /// Let a later result replace an earlier one of the same name, as after grading someone again
    #[arg(long)]
    replace: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let parts = self.files.iter().map(|path| Saved::read(path)).collect::<Result<_>>()?;
        let report = saved::merge(parts, self.replace)?;
        let roster = self.roster_flags.read()?;
        let gradebook = self.roster_flags.gradebook(roster, &report.lab);
        let plan = self.output.plan(report.submissions.len())?.with_gradebook(gradebook, false)?;
        plan.spare(&self.files, &report)?;
        Ok(plan.write(report))
    }
}
