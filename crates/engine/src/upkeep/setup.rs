//! Fetching the programs ahead of time, and trying them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::addon;
use crate::cluster::{Backend, Cluster, Plan, kind, pins};
use crate::engine::Engine;
use crate::lab::{DEFAULT_LANGUAGE, Lab};
use crate::operations::Operation;
use crate::page;

#[derive(Clone, Debug, Default)]
pub struct SetupOptions {
    /// A lab whose add-ons' programs are fetched too.
    pub lab: Option<String>,
    pub backend: Option<Backend>,
    /// Whether to pull kind's images, which takes a running container engine.
    pub images: bool,
    /// Whether to fetch what a seat needs.
    pub seats: bool,
    /// The sources of the web page, if it is to be built too.
    pub page: Option<BTreeMap<String, Vec<u8>>>,
    /// A folder that gets a copy of the programs and the page, to serve as [`crate::Config::programs_dir`].
    pub copy_to: Option<PathBuf>,
}

impl Engine {
    pub fn setup(&self, options: SetupOptions) -> Operation<()> {
        self.run(async move |Self { host, library, .. }| {
            let lab = options.lab.map(|name| Lab::load(&library.find(&name)?, "", DEFAULT_LANGUAGE)).transpose()?;
            let has_sandbox = options.seats || lab.as_ref().is_some_and(|lab| lab.scenario.is_some());
            let (needs, images) = lab.map(|lab| (lab.needs, lab.images)).unwrap_or_default();
            let backend = Backend::choose(host, options.backend, &needs)?;
            let for_seats = has_sandbox.then_some(&pins::BUBBLEWRAP).filter(|bundle| bundle.can_be_had(host));
            for bundle in addon::programs(backend, &needs).chain(for_seats) {
                bundle.fetch(host).await?;
                if let Some(folder) = &options.copy_to {
                    bundle.copy_to(host, &host.config.current_dir.join(folder))?;
                }
            }
            if let Some(sources) = &options.page {
                let built = page::build(host, sources).await?;
                if let Some(folder) = &options.copy_to {
                    page::copy_to(&built, &host.config.current_dir.join(folder))?;
                }
            }
            if backend == Backend::Kind && options.images {
                kind::pull(host, &images).await?;
            } else if backend == Backend::Local {
                // A first boot proves that the programs run here, and leaves in the cache what makes later ones quick.
                for plan in [Plan { needs, ..Plan::bare() }, Plan { lean: true, ..Plan::bare() }] {
                    Cluster::temporary(host, plan).await?;
                }
            }
            Ok(())
        })
    }
}
