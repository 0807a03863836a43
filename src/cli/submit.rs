use std::path::PathBuf;

use labrun_core::hand_in::RECORD_FILE;
use labrun_engine::attempt::HandIn;
use labrun_engine::{Engine, store};

use super::Which;
use crate::error::{Error, Exit, Result};
use crate::report::{self, Destination, json, sanitize, text};
use crate::text::shorten;

/// Write a hand-in of your work, and see what it scores
#[derive(clap::Args)]
#[command(after_help = "\
A hand-in holds your files, what the checks need to know of your cluster, and the hints, solves
and resets that you used. You can go on working, and submit again.

Examples:
  labrun submit
  labrun submit --output homework.zip
  labrun submit --git")]
pub struct Args {
    /// The zip to write [default: LAB-hand-in.zip, in the workspace]
    #[arg(long, value_name = "FILE.zip")]
    output: Option<PathBuf>,
    /// Write hand-in.labrun into the workspace, to commit with your files
    #[arg(long)]
    git: bool,
    /// The form of the result
    #[arg(long, value_name = "F", default_value = "text")]
    format: super::check::Format,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        if let Some(path) = &self.output {
            if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) {
                return Err(Error::usage(format!("a hand-in is a zip, and {} does not end in .zip", path.display())));
            }
            Destination::at(path)?;
        }
        let HandIn { record, zip, files, report, overview } = self.which.find(engine).await?.submit().await?;
        let workspace = &overview.summary.workspace;
        let usual = workspace.join(format!("{}-hand-in.zip", overview.summary.lab_id));
        let zip_path = self.output.or((!self.git).then(|| usual.clone()));
        let record_path = workspace.join(RECORD_FILE);
        // An older hand-in in the workspace would be graded in place of this one, if the whole folder were sent.
        for (path, bytes, is_wanted) in [(&record_path, &record, self.git), (&usual, &zip, false)] {
            if is_wanted || path.is_file() {
                store::publish(path, bytes)?;
            }
        }
        zip_path.iter().try_for_each(|path| store::publish(path, &zip))?;

        match report {
            Some(report) if self.format == super::check::Format::Json => report::print(&json::render(&report))?,
            Some(report) => report::print(&text::submission(&report.submissions[0]))?,
            None => {}
        }
        if overview.steps.iter().any(|step| step.hidden_checks > 0) {
            note!("Grading also counts hidden checks, so your score, and what it is out of, may differ.");
        }
        note!("\nThe hand-in has these files: {}", sanitize(&shorten(&files.join(", "), 1000)));
        note!("Kubeconfigs and hidden files may hold secrets, so they are left out unless the lab asks for them.");
        if let Some(path) = zip_path {
            note!("Wrote {}. Hand that file in as it is.", path.display());
        }
        if self.git {
            note!("Wrote {}. Commit it with your files.", record_path.display());
            if !workspace.ancestors().any(|folder| folder.join(".git").exists()) {
                note!("That folder is not in a Git repository. Copy hand-in.labrun into yours, and commit it there.");
            }
        }
        note!("What you change from now on counts only if you submit again.");
        Ok(Exit::Passed)
    }
}
