//! Finding and removing what is no longer needed. That is never a workspace.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::attempt::AttemptState;
use crate::cluster::Cluster;
use crate::engine::Engine;
use crate::error::Result;
use crate::grade::saved_verdicts_dir;
use crate::host::{Host, SCRATCH_PREFIX};
use crate::operations::Operation;
use crate::store;

/// A temporary cluster that has been idle for this long is not about to be started.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub struct Removable {
    /// To follow "Removed".
    pub description: String,
    pub bytes: u64,
    item: Item,
}

enum Item {
    Attempt(Box<AttemptState>),
    Cluster(Box<Cluster>),
    /// With the lock, if any, that keeps a download out of it meanwhile.
    Folder(PathBuf, Option<File>),
}

impl Removable {
    fn new(item: Item) -> Self {
        let (description, dir) = match &item {
            Item::Attempt(attempt) => {
                let gone = if attempt.workspace_missing() { ", which is gone" } else { "" };
                (
                    format!("the cluster and progress of {}{gone}", attempt.record.workspace.display()),
                    attempt.dir.as_path(),
                )
            }
            Item::Cluster(cluster) => (format!("the abandoned cluster {}", cluster.dir().display()), cluster.dir()),
            Item::Folder(dir, _) => (dir.display().to_string(), dir.as_path()),
        };
        let sizes = walkdir::WalkDir::new(dir).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        Self { description, bytes: sizes.map(|found| found.len()).sum(), item }
    }

    /// Whether it holds a learner's progress.
    pub fn is_attempt(&self) -> bool {
        matches!(self.item, Item::Attempt(_))
    }
}

impl Engine {
    /// Attempts whose workspace is gone, and what killed commands left.
    /// With `all`, also every other attempt, the fetched programs and the verdicts of unfinished gradings.
    pub fn removable(&self, all: bool) -> Operation<Vec<Removable>> {
        self.run(async move |Self { host, .. }| {
            let attempts = AttemptState::all(host)?.into_iter().filter(|attempt| all || attempt.workspace_missing());
            let attempts = attempts.map(|attempt| Item::Attempt(Box::new(attempt)));
            let verdicts = Some(saved_verdicts_dir(host))
                .filter(|dir| all && dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()));
            let items = attempts.chain(abandoned_clusters(host)).chain(cached(host, all)?);
            Ok(items.chain(verdicts.map(|dir| Item::Folder(dir, None))).map(Removable::new).collect())
        })
    }

    pub fn remove(&self, removable: Removable) -> Operation<()> {
        self.run(async move |_| match removable.item {
            Item::Attempt(attempt) => attempt.delete().await,
            Item::Cluster(cluster) => cluster.delete().await,
            Item::Folder(dir, _lock) => store::remove_dir(&dir),
        })
    }
}

fn folders_in(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// The clusters of this user's that a killed `grade` or `test` left.
fn abandoned_clusters(host: &Host) -> impl Iterator<Item = Item> {
    let is_abandoned = |dir: &PathBuf| {
        let is_old = |found: &fs::Metadata| {
            found.modified().ok().and_then(|time| time.elapsed().ok()).is_some_and(|age| age > ABANDONED_AFTER)
        };
        dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(SCRATCH_PREFIX.as_bytes()))
            && dir.metadata().is_ok_and(|found| found.uid() == nix::unistd::geteuid().as_raw() && is_old(&found))
    };
    let clusters =
        folders_in(&host.config.temp_dir).filter(is_abandoned).filter_map(|dir| Cluster::open(host, &dir).ok()?);
    clusters
        .filter(|cluster| !cluster.plan().lasting && !cluster.is_running())
        .map(|cluster| Item::Cluster(Box::new(cluster)))
}

/// Downloads that were cut short, and with `all` the programs too.
fn cached(host: &Host, all: bool) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for dir in folders_in(&host.config.cache_dir.join("programs")) {
        if dir.extension().is_some_and(|extension| extension == "partial") {
            items.extend(store::try_lock(&dir.with_extension("lock"))?.map(|lock| Item::Folder(dir, Some(lock))));
        } else if all {
            items.push(Item::Folder(dir, None));
        }
    }
    Ok(items)
}
