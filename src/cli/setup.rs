use std::path::PathBuf;

use crate::addon;
use crate::cluster::{Backend, Cluster, Plan, kind};
use crate::error::{Exit, Result};
use crate::lab::{DEFAULT_LANGUAGE, Lab};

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
    pub async fn run(self) -> Result<Exit> {
        let lab =
            self.lab.map(|name| Lab::load(&crate::library::Library::find(&name)?, "", DEFAULT_LANGUAGE)).transpose()?;
        let (needs, images) = lab.map(|lab| (lab.needs, lab.images)).unwrap_or_default();
        let backend = Backend::choose(self.backend, &needs)?;
        for bundle in addon::programs(backend, &needs) {
            bundle.fetch().await?;
            self.copy_to.iter().try_for_each(|folder| bundle.copy_to(folder))?;
        }
        if backend == Backend::Kind && !self.no_images {
            kind::pull(&images).await?;
        } else if backend == Backend::Local {
            // A first boot proves that the programs run here, and leaves in the cache what makes later ones quick.
            for plan in [Plan { needs, ..Plan::bare() }, Plan { lean: true, ..Plan::bare() }] {
                Cluster::temporary(plan).await?;
            }
        }
        eprintln!("The programs are ready.");
        Ok(Exit::Passed)
    }
}
