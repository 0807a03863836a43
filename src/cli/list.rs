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
        for name in Folder::names() {
            let load =
                |folder: Folder| Lab::load(&folder, "", &language::choose(&folder, self.language.lang.as_deref()));
            match Folder::find(&name).and_then(load) {
                Ok(lab) => text += &format!("{name:19} {:2} steps  {}\n", lab.steps.len(), lab.title),
                Err(error) => eprintln!("{name} is left out: {error}. `labrun lint {name}` says more."),
            }
        }
        report::print(&report::harmless(&text))?;
        Ok(Exit::Passed)
    }
}
