use std::num::NonZeroUsize;

use labrun_engine::Engine;
use labrun_engine::selftest::TestOptions;

use super::Backend;
use crate::error::{Exit, Result};
use crate::report::{self, proof};

/// Prove a lab on real clusters: its checks fail before each solution and pass after it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun test ./my-lab --mutate")]
pub struct Args {
    /// A lab's name, or the path to its folder
    lab: String,
    /// Also damage each solved file in turn, and list what no check notices
    #[arg(long)]
    mutate: bool,
    /// A seed to try; may be repeated [default: `seeds` in tests.yaml, or 1, 2 and 3]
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
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let Self { lab, mutate, seed: seeds, jobs, backend, format } = self;
        let proof = engine.test_lab(TestOptions { lab, mutate, seeds, jobs, backend: backend.map(Into::into) }).await?;
        report::print(&match format {
            Format::Text => proof::render(&proof),
            Format::Json => proof::json(&proof),
        })?;
        Ok(proof.exit())
    }
}
