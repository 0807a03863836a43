use super::Language;
use crate::attempt::language;
use crate::error::{Exit, Result};
use crate::lab::{Lab, LabSource};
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
        for name in crate::library::Library::names() {
            let load =
                |folder: LabSource| Lab::load(&folder, "", &language::choose(&folder, self.language.lang.as_deref()));
            match crate::library::Library::find(&name).and_then(load) {
                Ok(lab) => text += &format!("{name:19} {:2} steps  {}\n", lab.steps.len(), lab.title),
                Err(error) => eprintln!("{name} is left out: {error}. `labrun lint {name}` says more."),
            }
        }
        report::print(&report::sanitize(&text))?;
        Ok(Exit::Passed)
    }
}
