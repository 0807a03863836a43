use std::num::NonZeroUsize;
use std::path::PathBuf;

use labrun_engine::selftest::TestOptions;
use labrun_engine::{Engine, store};

use super::Backend;
use crate::error::{Error, Exit, Result};
use crate::report::{self, proof, scenarios};

/// Test that a lab's checks fail before its solutions and pass after
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun test ./my-lab --mutate\n  labrun test ./my-scenarios --junit results.xml")]
pub struct Args {
    /// A lab's name, or the path to a lab, a Killercoda scenario or a folder of scenarios
    lab: String,
    /// Also change each solved file in small ways, and list the changes that no check notices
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
    /// Also write the result to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let Self { lab, mutate, seed: seeds, jobs, backend, format, junit } = self;
        // A path that cannot be written is better known before the work.
        let save = |xml: &str| junit.as_ref().map_or(Ok(()), |path| store::write(path, xml));
        save("").map_err(|error| Error::usage(error.message))?;
        if let Some(course) = crate::settings::library().scenarios(&lab)? {
            if mutate || !seeds.is_empty() || matches!(backend, Some(Backend::Kind)) {
                return Err(Error::usage(
                    "--mutate, --seed and --backend kind are for labs, not for Killercoda scenarios",
                ));
            }
            let proofs = engine.test_scenarios(course.items, jobs).await?;
            report::print(&match format {
                Format::Text => scenarios::table(&proofs),
                Format::Json => scenarios::json(&proofs),
            })?;
            save(&scenarios::junit(&course.title, &proofs)?)?;
            return Ok(proofs.iter().map(|proof| proof.outcome.exit()).max().unwrap_or(Exit::Passed));
        }
        let proof = engine.test_lab(TestOptions { lab, mutate, seeds, jobs, backend: backend.map(Into::into) }).await?;
        report::print(&match format {
            Format::Text => proof::render(&proof),
            Format::Json => proof::json(&proof),
        })?;
        save(&proof::junit(&proof)?)?;
        Ok(proof.exit())
    }
}
