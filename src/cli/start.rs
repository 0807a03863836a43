use std::io::IsTerminal;
use std::path::PathBuf;

use super::progress::Spinner;
use crate::attempt::{Attempt, StartOptions, shell_word};
use crate::cluster::Backend;
use crate::error::{Exit, Result};
use crate::lab::Folder;
use crate::report::{self, markdown};

/// Begin a lab, or resume one, on a cluster of its own
#[derive(clap::Args)]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
    /// The folder for your files [default: ~/LAB]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// The kind of cluster
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// The language of the lab's text
    #[arg(long, value_name = "L")]
    lang: Option<String>,
    /// What your numbers and names are drawn from [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<String>,
    /// Do not open a shell
    #[arg(long)]
    no_shell: bool,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let options = StartOptions { dir: self.dir, backend: self.backend, language: self.lang, seed: self.seed };
        let (mut attempt, lab) = Attempt::prepare(&Folder::find(&self.lab)?, options).await?;
        let spinner = Spinner::new();
        spinner.say("Starting the cluster");
        attempt.boot(&lab).await?;
        drop(spinner);

        if attempt.record.passed.is_empty() {
            report::print(&(markdown::introduction(&lab) + "\n"))?;
        }
        if let Some(step) = attempt.current_step(&lab) {
            report::print(&markdown::step(&lab, step))?;
        }
        if self.no_shell || !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal()) {
            eprintln!(
                "\n{} is ready. To work in it: labrun shell --dir {}",
                lab.id,
                shell_word(&attempt.record.workspace)
            );
            return Ok(Exit::Passed);
        }
        super::shell::open(&attempt, &lab)
    }
}
