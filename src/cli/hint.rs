use labrun_engine::Engine;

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
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let overview = self.which.find(engine).await?.in_language(self.language.lang).hint(self.step.clone()).await?;
        let Some(step) = overview.step_or_current(self.step.as_deref())? else {
            report::print("Every step has passed.\n")?;
            return Ok(Exit::Passed);
        };
        report::print(&markdown::hints(step))?;
        let number = step.number;
        let solve = if overview.has_solutions {
            format!(" `labrun solve {number}` shows and runs the solution.")
        } else {
            String::new()
        };
        match step.hint_count {
            0 => note!("Step {number} has no hints.{solve}"),
            all if step.hints.len() == all => {
                note!("\nThat is the last hint.{solve}")
            }
            _ => note!("\n`labrun hint {number}` gives one more."),
        }
        Ok(Exit::Passed)
    }
}
