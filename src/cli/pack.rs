use std::path::PathBuf;

use labrun_engine::Packed;

use crate::error::{Exit, Result};
use crate::lab::Lab;
use crate::report::{self, Destination, sanitize};
use crate::text::shell_word;

/// Make the learners' copy, without solutions or hidden checks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun pack ./my-lab\n  labrun pack ./my-lab --output handout")]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
    /// A zip, or else a new folder [default: LAB.zip]
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let source = crate::settings::library().find(&self.lab)?;
        let lab = Lab::lint(&source)?;
        let output = self.output.unwrap_or_else(|| format!("{}.zip", lab.id).into());
        if output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) {
            Destination::at(&output)?;
        }
        let Packed { given, left_out, hidden_checks } = labrun_engine::pack(&source, &output)?;
        let list = |paths: &[String]| paths.iter().map(|path| format!("  {}\n", sanitize(path))).collect::<String>();
        let path = shell_word(&PathBuf::from(".").join(&output).components().collect::<PathBuf>());
        report::print(&format!(
            "Learners get:\n{}Left out:\n{}Hidden checks: {hidden_checks}\n\nWrote {}. Learners begin with: labrun start {path}\n",
            list(&given),
            list(&left_out),
            output.display()
        ))?;
        Ok(Exit::Passed)
    }
}
