use super::Language;

use crate::error::{Exit, Result};
use crate::lab::{Lab, LabSource};
use crate::{report, settings};

/// List the labs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun list")]
pub struct Args {
    #[command(flatten)]
    language: Language,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let library = settings::library();
        let load = |source: LabSource| {
            let language =
                labrun_engine::choose_language(&source, self.language.lang.as_deref(), &settings::languages());
            Lab::load(&source, "", &language)
        };
        let mut text = String::new();
        for name in library.names() {
            match library.find(&name).and_then(load) {
                Ok(lab) => {
                    let noun = if lab.exam.is_some() { "tasks" } else { "steps" };
                    text += &format!("{name:19} {:2} {noun}  {}\n", lab.steps_for("").len(), lab.title);
                }
                Err(error) => note!("{name} is left out: {error}. `labrun lint {name}` says more."),
            }
        }
        report::print(&report::sanitize(&text))?;
        Ok(Exit::Passed)
    }
}
