use std::io::IsTerminal;
use std::path::PathBuf;

use crate::attempt::{Attempt, StartKind, StartOptions, shell_word};
use crate::cluster::Backend;
use crate::error::{Exit, Result};
use crate::report::{self, markdown};

/// Begin a lab, or resume one, on a cluster of its own
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun start op-scale\n  labrun start ./my-lab --dir ~/try --lang ja")]
pub struct Args {
    /// A lab's name, or the path to its folder [default: resume the attempt that other commands would find]
    lab: Option<String>,
    /// The folder for your files [default: the workspace that you are in, or else ~/LAB]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// The kind of cluster
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// The language of the lab's text, such as ja [default: your locale's]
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
        let (lab, dir) = match self.lab {
            Some(lab) => (lab, self.dir),
            None => Attempt::find(self.dir.as_deref()).map(|found| (found.record.lab, Some(found.record.workspace)))?,
        };
        let options = StartOptions { dir, backend: self.backend, language: self.lang, seed: self.seed };
        let (mut attempt, lab, start_kind) = Attempt::prepare(&crate::library::Library::find(&lab)?, options).await?;
        super::reset::boot(&mut attempt, &lab).await?;

        if attempt.record.passed.is_empty() {
            report::print(&(markdown::introduction(&lab) + "\n"))?;
        } else {
            report::print(&(report::attempt::status(&attempt, &lab) + "\n"))?;
        }
        if let Some(step) = attempt.current_step(&lab) {
            report::print(&markdown::step(&lab, step))?;
        }
        match start_kind {
            StartKind::New => {}
            StartKind::Resumed => eprintln!("\nResumed, with the cluster as you left it."),
            StartKind::WithoutFiles => eprintln!(
                "\nThe workspace was gone, so this one is new, but the cluster is as you left it.\nPut your files back, or start over with `labrun reset`."
            ),
            StartKind::WithoutCluster => eprintln!(
                "\nThis workspace was begun on another cluster, and `labrun check` counts only\nwhat is done on this new one. `labrun grade {} .` judges the files alone.",
                shell_word(attempt.record.lab.as_ref())
            ),
        }
        if super::shell::is_inside(&attempt) {
            return Ok(Exit::Passed);
        }
        if self.no_shell || !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal()) {
            eprintln!(
                "\n{} is ready. To work in it: labrun shell --dir {}",
                lab.id,
                shell_word(&attempt.record.workspace)
            );
            return Ok(Exit::Passed);
        }
        super::shell::open(&attempt)
    }
}
