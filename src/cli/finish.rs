use std::io::IsTerminal;

use jiff::Timestamp;
use labrun_engine::Engine;
use labrun_engine::attempt::Attempt;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::Which;
use super::check::Format;
use crate::check::{REPORT_VERSION, Report};
use crate::error::{Context, Error, Exit, Result};
use crate::report::{self, json};

/// End a mock exam, and show its result
#[derive(clap::Args)]
#[command(after_help = "\
Once the exam has ended, this shows the same result again, and you can go on with hints, checks and solutions.

Example:
  labrun finish")]
pub struct Args {
    /// The form of the result
    #[arg(long, value_name = "F", default_value = "text")]
    format: Format,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let attempt = self.which.find(engine).await?;
        let ends = attempt.summary().await?.mock_exam.filter(|exam| !exam.has_ended()).and_then(|exam| exam.ends);
        if let Some(ends) = ends.filter(|_| std::io::stdin().is_terminal()) {
            note!(
                "You have {} left. End the exam now? [y/N]",
                report::exam::clock(ends.duration_since(Timestamp::now()))
            );
            let answer = BufReader::new(tokio::io::stdin()).lines().next_line().await.context("read the answer")?;
            if !answer.is_some_and(|answer| answer.trim().to_lowercase().starts_with('y')) {
                return Err(Error::usage("the exam goes on"));
            }
        }
        finish(&attempt, self.format).await
    }
}

pub(super) async fn finish(attempt: &Attempt, format: Format) -> Result<Exit> {
    let mark = attempt.finish().await?;
    let exit = mark.exit();
    if format == Format::Text {
        report::print(&report::exam::result(&mark))?;
        note!("\nThe exam is over. `labrun check`, `hint` and `solve` now work, and do not change this result.");
        return Ok(exit);
    }
    let overview = attempt.overview().await?;
    let (lab, lab_version, draws_tasks) = (overview.summary.lab_id, overview.lab_version, overview.draws_tasks);
    let report =
        Report { version: REPORT_VERSION, lab, lab_version, draws_tasks, shard: None, submissions: vec![mark] };
    report::print(&json::render(&report)).map(|()| exit)
}
