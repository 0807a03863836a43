use std::path::Path;

use labrun_engine::Engine;

use super::Which;
use crate::error::{Exit, Result};
use crate::report;
use crate::text::shell_word;

/// Print the variables that point your shell at the lab's cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  eval \"$(labrun env)\"    # bash and zsh\n  labrun env | source     # fish")]
pub struct Args {
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let mut environment = self.which.find(engine).await?.shell_environment().await?;
        environment.variables.insert("PATH".to_owned(), environment.path);
        let export = |(name, value): (&String, &String)| format!("export {name}={}\n", shell_word(Path::new(value)));
        report::print(&environment.variables.iter().map(export).collect::<String>())?;
        Ok(Exit::Passed)
    }
}
