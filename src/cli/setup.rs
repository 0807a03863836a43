use std::path::PathBuf;

use labrun_engine::Engine;
use labrun_engine::upkeep::SetupOptions;

use super::Backend;
use crate::error::{Exit, Result};
use crate::page;

/// Fetch Kubernetes and the other programs now, and try them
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
    /// Also prepare the web page, and fetch what `serve` needs
    #[arg(long)]
    web: bool,
    /// Also copy the programs into this folder, for LABRUN_PROGRAMS to name where there is no network
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let Self { lab, backend, no_images, web, copy_to } = self;
        let page = (web && page::BUILT.is_none()).then(page::sources);
        let backend = backend.map(Into::into);
        engine.setup(SetupOptions { lab, backend, images: !no_images, seats: web, page, copy_to }).await?;
        note!("The programs{} are ready.", if web { " and the web page" } else { "" });
        Ok(Exit::Passed)
    }
}
