use std::num::NonZeroUsize;
use std::path::PathBuf;

use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::Output;
use crate::check::{Report, Submission};
use crate::cluster::{Backend, kind};
use crate::error::{Context, Error, Exit, Result};
use crate::grade::{self, Entry, Grader, Shard};
use crate::lab::{DEFAULT_LANGUAGE, Lab};
use crate::{addon, process};

/// Grade submissions from their files alone, each on a fresh cluster
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun grade op-scale class/*/ --format json --output results.json")]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
    /// The submissions, a folder each
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// How many to grade at once [default: what the cores and memory allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only part I of N of the class, counting from 1; `labrun report` merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Grade with the seeds in this CSV file of `name,seed`, whatever the submissions claim
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// The kind of cluster
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// Run learners' scripts even if this kernel cannot confine them
    #[arg(long)]
    unconfined: bool,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let folder = crate::library::Library::find(&self.lab)?;
        let outline = Lab::load(&folder, "", DEFAULT_LANGUAGE)?;
        let class = grade::entries(&self.dirs)?;
        let secrets = class.iter().map(|entry| entry.path.clone()).chain([PathBuf::from(&folder.location)]).collect();
        let seeds = self.seeds.as_ref().map(|path| grade::seeds::read(path, &class)).transpose()?.unwrap_or_default();
        let (entries, shard) = match self.shard.map(|shard| shard.take(&class, &folder)) {
            Some((entries, of)) => (entries, Some(of)),
            None => (class, None),
        };
        let plan = self.output.plan(entries.len())?;
        let backend = Backend::choose(self.backend, &outline.needs)?;
        let grader = Grader { folder: &folder, outline: &outline, backend, secrets, seeds };
        self.ensure_confinement(&outline)?;

        let mut graded: Vec<Option<Submission>> = vec![None; entries.len()];
        let (stopped, interrupted) = tokio::select! {
            biased;
            () = super::interruption()? => (Some(Error::environment("grading was interrupted before this submission was done")), true),
            done = self.grade(&grader, &entries, &mut graded) => (done.err(), false),
        };
        if let Some(error) = stopped.as_ref().filter(|_| !interrupted) {
            super::complain(error);
        }
        let rest = |entry: &Entry| Some(Submission::unjudged(&entry.name, &outline.steps, stopped.as_ref()?));
        let submissions = graded.into_iter().zip(&entries).filter_map(|(done, entry)| done.or_else(|| rest(entry)));
        let exit = plan.write(Report { shard, ..Report::new(&outline, submissions.collect()) });
        Ok(if interrupted { Exit::Interrupted } else { exit })
    }

    fn ensure_confinement(&self, lab: &Lab) -> Result<()> {
        match process::confinement_gap().filter(|_| lab.runs_learner_scripts()) {
            Some(gap) if !self.unconfined => {
                Err(Error::environment(format!("{} runs learners' scripts, and {gap}", lab.id)).with_help(
                    "grade on another machine, or pass --unconfined if this one is disposable and holds no secret",
                ))
            }
            Some(gap) => {
                eprintln!("Learners' scripts are not fully confined: {gap}.");
                Ok(())
            }
            None => Ok(()),
        }
    }

    async fn grade(&self, grader: &Grader<'_>, entries: &[Entry], graded: &mut [Option<Submission>]) -> Result<()> {
        addon::fetch(grader.backend, &grader.outline.needs).await?;
        if grader.backend == Backend::Kind {
            kind::pull(&grader.outline.images).await?;
            eprintln!(
                "On kind a submission's Pods really run, unconfined: grade only submissions that you trust, or on a disposable machine."
            );
        }
        let style =
            ProgressStyle::with_template("Grading {wide_bar} {pos}/{len}, {eta} left").context("show progress")?;
        let bar =
            ProgressBar::new(entries.len() as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
        bar.tick();
        let jobs = self.jobs.map_or_else(|| grade::default_jobs(grader.backend, grader.outline), usize::from);
        let mut verdicts = std::pin::pin!(grader.grade_all(entries, jobs));
        while let Some((index, submission)) = verdicts.next().await {
            graded[index] = Some(submission);
            bar.inc(1);
            if bar.is_hidden() && entries.len() > 1 {
                eprintln!("Graded {} of {}", bar.position(), entries.len());
            }
        }
        Ok(())
    }
}
