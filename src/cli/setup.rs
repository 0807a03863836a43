use std::path::PathBuf;

use labrun_engine::Engine;
use labrun_engine::upkeep::SetupOptions;

use super::Backend;
use crate::error::{Exit, Result};

/// Fetch the programs ahead of time, and try them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun setup op-scale")]
pub struct Args {
    /// Also fetch what this lab's add-ons need
    lab: Option<String>,
    /// The kind of cluster
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// For kind, do not pull images, which takes a running container engine
    #[arg(long)]
    no_images: bool,
    /// Also copy the programs into this folder, for LABRUN_PROGRAMS to name where there is no network
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let Self { lab, backend, no_images, copy_to } = self;
        engine
            .setup(SetupOptions { lab, backend: backend.map(Into::into), images: !no_images, page: None, copy_to })
            .await?;
        note!("The programs are ready.");
        Ok(Exit::Passed)
    }
}
