use std::fmt::Write;

use super::Language;
use crate::attempt::language;
use crate::error::{Exit, Result};
use crate::lab::{Folder, Lab};
use crate::report;

/// List the labs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun list")]
pub struct Args {
    #[command(flatten)]
    language: Language,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut text = String::new();
        for name in Folder::built_in_names() {
            let folder = Folder::find(name)?;
            let lab = Lab::load(&folder, "", &language::choose(&folder, self.language.lang.as_deref()))?;
            let _ = writeln!(text, "{name:20}{:2} steps  {}", lab.steps.len(), lab.title);
        }
        report::print(&text)?;
        Ok(Exit::Passed)
    }
}
