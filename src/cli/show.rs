use super::{Language, Which};
use crate::error::{Exit, Result};
use crate::report::{self, markdown};

/// Show a step's task
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun show\n  labrun show 3 --lang ja")]
pub struct Args {
    /// A step's number or id, or `lab` for the introduction [default: the first that has not passed]
    step: Option<String>,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        let lab = attempt.lab_in(self.language.lang.as_deref())?;
        if self.step.as_deref() == Some("lab") {
            report::print(&markdown::introduction(&lab))?;
            return Ok(Exit::Passed);
        }
        let step = self.step.map(|name| lab.step(&name)).transpose()?.or(attempt.current_step(&lab));
        report::print(&step.map_or_else(
            || "Every step has passed. `labrun show STEP` shows one again.\n".to_owned(),
            |step| markdown::step(&lab, step),
        ))?;
        Ok(Exit::Passed)
    }
}
