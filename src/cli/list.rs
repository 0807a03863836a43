use std::fmt::Write;

use crate::error::{Exit, Result};
use crate::lab::{DEFAULT_LANGUAGE, Folder, Lab};
use crate::report;

/// List the labs
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut text = String::new();
        for name in Folder::built_in_names() {
            let lab = Lab::load(&Folder::find(name)?, "", DEFAULT_LANGUAGE)?;
            let _ = writeln!(text, "{name:20}{:2} steps  {}", lab.steps.len(), lab.title);
        }
        report::print(&text)?;
        Ok(Exit::Passed)
    }
}
