use std::num::NonZeroUsize;

use tokio::sync::Semaphore;

use super::progress::Spinner;
use crate::cluster::{Backend, kind};
use crate::error::{Exit, Result};
use crate::lab::Lab;
use crate::report::{self, proof};
use crate::selftest::SelfTest;
use crate::{addon, grade};

/// Prove a lab on real clusters: its checks fail before each solution and pass after it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun test ./my-lab --mutate")]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
    /// Also damage each solved file in turn, and list what no check notices
    #[arg(long)]
    mutate: bool,
    /// A seed to try; may be repeated [default: 1, 2 and 3, if the lab draws variables from one]
    #[arg(long, value_name = "S")]
    seed: Vec<String>,
    /// How many clusters to run at once [default: what the cores and memory allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The kind of cluster
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    #[arg(long, value_name = "F", default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let folder = crate::library::Library::find(&self.lab)?;
        let outline = Lab::lint(&folder)?;
        let backend = Backend::choose(self.backend, &outline.needs)?;
        addon::fetch(backend, &outline.needs).await?;
        if backend == Backend::Kind {
            kind::pull(&outline.images).await?;
        }

        let count = if outline.is_seeded() { 3 } else { 1 };
        let seeds = if self.seed.is_empty() { (1..=count).map(|seed| seed.to_string()).collect() } else { self.seed };
        let jobs = self.jobs.map_or_else(|| grade::default_jobs(backend, &outline), usize::from);
        let clusters = Semaphore::new(jobs.min(Semaphore::MAX_PERMITS));
        let spinner = Spinner::new();
        let on_progress = |message: &str| spinner.say(&report::sanitize(message));
        let self_test =
            SelfTest { folder: &folder, backend, seeds, mutate: self.mutate, clusters, on_progress: &on_progress };
        let proof = self_test.run(&outline).await?;
        drop(spinner);
        report::print(&match self.format {
            Format::Text => proof::render(&proof),
            Format::Json => proof::json(&proof),
        })?;
        Ok(proof.exit())
    }
}
