use std::num::NonZeroUsize;
use std::path::PathBuf;

use labrun_engine::Engine;
use labrun_engine::grade::{GradeOptions, Rules, Shard};

use super::Backend;
use super::output::{Output, remark};
use super::roster::RosterFlags;
use crate::error::{Error, Exit, Result};
use crate::terminal::signals::Interruption;
use crate::terminal::{self, progress};

/// Grade hand-ins, folders of files, or an LMS's download
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun grade op-scale class/*/ --format json --output results.json\n  \
    labrun grade op-scale download.zip --roster roster.csv --format canvas --output marks.csv")]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
    /// Folders, zips, tarballs and hand-ins, or the bulk download of Canvas or Moodle
    #[arg(required = true, value_name = "SUBMISSION")]
    dirs: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    roster_flags: RosterFlags,
    /// How many to grade at once [default: what the cores and memory allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only part I of N of the class, counting from 1; `labrun report` merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Grade with the seeds in this CSV file of `name,seed`, whatever the submissions claim
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// Grade with the seeds in this column of the roster, whatever the submissions claim
    #[arg(long, value_name = "NAME", requires = "roster", conflicts_with = "seeds")]
    seed_column: Option<String>,
    /// Give the points of a step that labrun solved for the learner
    #[arg(long)]
    credit_solved: bool,
    /// Give no points to files that come without a hand-in's record
    #[arg(long)]
    require_hand_in: bool,
    /// The kind of cluster
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// Run learners' scripts even if this kernel cannot confine them
    #[arg(long)]
    unconfined: bool,
}

impl Args {
    pub async fn run(self, engine: &Engine, interruption: &Interruption) -> Result<Exit> {
        let Self {
            lab,
            dirs,
            output,
            roster_flags,
            jobs,
            shard,
            seeds,
            seed_column,
            backend,
            unconfined,
            credit_solved,
            require_hand_in,
        } = self;
        let roster = roster_flags.read()?;
        let options = GradeOptions {
            lab,
            dirs,
            shard,
            seeds,
            roster: roster.clone(),
            seed_column,
            backend: backend.map(Into::into),
            jobs,
            unconfined,
            rules: Rules { credit_solved, require_hand_in },
        };
        let grading = engine.prepare_grading(options).await?;
        let gradebook = roster_flags.gradebook(roster, grading.lab_id());
        let plan = output.plan(grading.class_size())?.with_gradebook(gradebook, shard.is_some())?;
        grading.remarks().iter().for_each(|line| remark(line));
        if let Some(gap) = grading.confinement_gap() {
            note!("Learners' scripts are not fully confined: {gap}.");
        }
        if grading.backend() == labrun_engine::Backend::Kind {
            note!(
                "On kind a submission's Pods really run, unconfined: grade only submissions that you trust, or on a disposable machine."
            );
        }

        let graded =
            tokio::select! { biased; () = interruption.arrived() => None, graded = grading.run() => Some(graded) };
        let Some(graded) = graded else {
            let stopped = Error::environment("grading was interrupted before this submission was done");
            plan.write(grading.report(Some(&stopped)));
            note!("Run the same command again to carry on from here.");
            return Ok(Exit::Interrupted);
        };
        if let Err(error) = &graded {
            terminal::complain(error);
        }
        if let reused @ 1.. = progress::reused_verdicts() {
            note!("Verdicts taken over from a run that did not finish: {reused} of {}.", grading.class_size());
        }
        let exit = plan.write(grading.report(graded.as_ref().err()));
        // After a failure of the environment, the next run need grade only those whom it cost a score.
        if exit <= Exit::FellShort {
            grading.forget().await?;
        }
        Ok(exit)
    }
}
