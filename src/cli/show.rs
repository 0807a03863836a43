use super::Which;
use crate::error::{Exit, Result};
use crate::report::{self, markdown};

/// Show a step's task
#[derive(clap::Args)]
pub struct Args {
    /// A step's number or id [default: the first that has not passed]
    step: Option<String>,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let attempt = self.which.find()?;
        let lab = attempt.lab()?;
        let step = self.step.map(|name| lab.step(&name)).transpose()?.or(attempt.current_step(&lab));
        report::print(&step.map_or_else(|| "Every step has passed.\n".to_owned(), |step| markdown::step(&lab, step)))?;
        Ok(Exit::Passed)
    }
}
