use labrun_core::expr::Failure;
use labrun_engine::Engine;

use super::Which;
use crate::error::{Error, Exit, Result};
use crate::report;

/// Show what a step's checks see, or try an expression on it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun eval 3\n  labrun eval 3 'writes[0].code'")]
pub struct Args {
    /// A step's number or id
    step: String,
    /// CEL [default: show every name]
    expression: Option<String>,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        match self.which.find_revealing(engine, true).await?.evaluate(self.step, self.expression).await? {
            Ok(value) => report::print(&report::sanitize(&format!("{value:#}\n"))).map(|()| Exit::Passed),
            Err(Failure::Broken(why)) => Err(Error::lab(why)),
            Err(why) => {
                note!("It has no value, so a check of it would fail: {}", report::sanitize(&why.to_string()));
                Ok(Exit::FellShort)
            }
        }
    }
}
