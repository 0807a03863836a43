use super::{Language, Which};
use crate::error::{Exit, Result};
use crate::report::{self, markdown};

/// Show one more hint
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun hint\n  labrun hint 3")]
pub struct Args {
    /// A step's number or id [default: the first that has not passed]
    step: Option<String>,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut attempt = self.which.find()?;
        let lab = attempt.lab_in(self.language.lang.as_deref())?;
        let Some(step) = self.step.map(|name| lab.step(&name)).transpose()?.or(attempt.current_step(&lab)) else {
            report::print("Every step has passed.\n")?;
            return Ok(Exit::Passed);
        };
        let (given, number) = (attempt.take_hint(step)?, step.number);
        report::print(&markdown::hints(step, given))?;
        match step.hints.len() {
            0 => eprintln!("Step {number} has no hints. `labrun solve {number}` shows and runs its solution."),
            all if given == all => {
                eprintln!("\nThat is the last hint. `labrun solve {number}` shows and runs the solution.")
            }
            _ => eprintln!("\n`labrun hint {number}` gives one more."),
        }
        Ok(Exit::Passed)
    }
}
