//! Beginning an attempt, or resuming one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Attempt, MARKER, Marker, RECORD, Record, dir_for};
use crate::cluster::{Backend, Cluster, Plan, Running};
use crate::error::{Doing, Error, Result};
use crate::evidence::{Site, write_files};
use crate::lab::{DEFAULT_LANGUAGE, Folder, Lab};
use crate::{addon, store};

pub struct StartOptions {
    pub dir: Option<PathBuf>,
    pub backend: Option<Backend>,
    pub language: Option<String>,
    pub seed: Option<String>,
}

impl Attempt {
    /// Finds or makes the attempt and fetches its programs, without starting its cluster. No file of the learner's is touched.
    pub async fn prepare(folder: &Folder, options: StartOptions) -> Result<(Self, Lab)> {
        let outline = Lab::load(folder, "", DEFAULT_LANGUAGE)?;
        let workspace = options.dir.map_or_else(|| store::home_dir().map(|home| home.join(&outline.id)), Ok)?;
        let marker: Option<Marker> = store::load(&workspace.join(MARKER))?;
        let existing = Self::of_workspace(&workspace)?;
        let kept_seed =
            marker.as_ref().map(|marker| &marker.seed).or(existing.as_ref().map(|attempt| &attempt.record.seed));
        let taken = |what: String| {
            Error::usage(format!("{} holds an attempt {what}", workspace.display()))
                .with_help("choose another folder with --dir")
        };
        if let Some(marker) = marker.as_ref().filter(|marker| marker.lab != outline.id) {
            return Err(taken(format!("at {}", marker.lab)));
        }
        if let Some(attempt) =
            existing.as_ref().filter(|attempt| marker.is_none() && attempt.record.lab != folder.location)
        {
            return Err(taken(format!("at {}", attempt.record.lab)));
        }
        if let Some((kept, _)) = kept_seed.zip(options.seed.as_ref()).filter(|(kept, asked)| kept != asked) {
            return Err(taken(format!("with the seed {kept}")));
        }
        let seed = kept_seed.cloned().or(options.seed).map_or_else(|| store::random_hex(6), Ok)?;

        let backend = match (existing.as_ref().map(|attempt| attempt.cluster.plan().backend), options.backend) {
            (Some(kept), Some(asked)) if kept != asked => return Err(taken("on another back end".to_owned())),
            (Some(kept), _) => kept,
            (None, asked) => Backend::choose(asked, &outline.needs)?,
        };
        addon::fetch(backend, &outline.needs).await?;

        std::fs::create_dir_all(&workspace).doing(format!("make {}", workspace.display()))?;
        let workspace = workspace.canonicalize().doing(format!("find {}", workspace.display()))?;
        let mut attempt = Self::open_or_create(&workspace, folder, &outline, &seed, backend).await?;
        attempt
            .update(|record| {
                record.lab.clone_from(&folder.location);
                record.language = options.language.unwrap_or_else(|| record.language.clone());
            })
            .await?;
        let lab = attempt.lab()?;
        if marker.is_none() {
            write_files(
                &workspace,
                lab.files_in("starter").filter(|(path, _)| workspace.join(path).symlink_metadata().is_err()),
            )?;
            store::save(
                &workspace.join(MARKER),
                &Marker { lab: lab.id.clone(), version: lab.version, seed: attempt.record.seed.clone() },
            )?;
        }
        Ok((attempt, lab))
    }

    async fn open_or_create(
        workspace: &Path,
        folder: &Folder,
        lab: &Lab,
        seed: &str,
        backend: Backend,
    ) -> Result<Self> {
        let dir = dir_for(workspace)?;
        store::private_dir(&dir)?;
        let _turn = store::lock(&dir.join("start.lock")).await?;
        if let Some(attempt) = Self::open(dir.clone())? {
            return Ok(attempt);
        }
        let cluster = Cluster::create(&dir.join("cluster"), Plan::new(backend, lab, true))?;
        let record = Record {
            workspace: workspace.to_owned(),
            lab: folder.location.clone(),
            seed: seed.to_owned(),
            language: DEFAULT_LANGUAGE.to_owned(),
            set_up: false,
            passed: BTreeSet::new(),
        };
        store::save(&dir.join(RECORD), &record)?;
        Ok(Self { dir, record, cluster })
    }

    /// An attempt whose first cluster cannot be made is taken back, so that the next try may be on another back end.
    async fn start_cluster(&self) -> Result<Running> {
        let started = self.cluster.start().await;
        let is_new = !self.record.set_up && self.cluster.endpoint().is_err();
        if started.is_err() && is_new && self.cluster.delete().await.is_ok() {
            store::remove_dir(&self.dir)?;
        }
        started
    }

    /// Starts the cluster unless it is running and well. If this fails or is dropped, no process is left.
    pub async fn boot(&mut self, lab: &Lab) -> Result<()> {
        let _turn = store::lock(&self.dir.join("start.lock")).await?;
        let is_well = self.cluster.is_running() && Site::new(lab, &self.cluster).await?.expect_working().await.is_ok();
        let started = if is_well { None } else { Some(self.start_cluster().await?) };
        if !store::load::<Record>(&self.dir.join(RECORD))?.is_some_and(|record| record.set_up) {
            Site::new(lab, &self.cluster).await?.set_up().await?;
            self.update(|record| record.set_up = true).await?;
        }
        started.into_iter().for_each(|running| running.release());
        Ok(())
    }
}
