use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::attempt::Attempt;
use crate::cluster::Cluster;
use crate::error::{Context, Exit, Result};
use crate::{report, store};

/// A throwaway cluster that has been idle for this long is not about to be started.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Remove what is no longer needed; never a workspace
#[derive(clap::Args)]
#[command(after_help = "\
It removes attempts whose workspace is gone, and what killed commands left behind.

Examples:
  labrun clean --dry-run
  labrun clean --all")]
pub struct Args {
    /// Also remove every other attempt's cluster and progress, and the fetched programs
    #[arg(long)]
    all: bool,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before removing an attempt
    #[arg(long, short)]
    yes: bool,
}

enum Removable {
    Attempt(Box<Attempt>),
    TemporaryCluster(Cluster),
    /// A folder in the cache, and the lock that keeps a download out of it meanwhile.
    Cached(PathBuf, Option<std::fs::File>),
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let attempts = Attempt::all()?.into_iter().filter(|attempt| self.all || attempt.workspace_missing());
        let mut removable: Vec<Removable> = attempts.map(|attempt| Removable::Attempt(Box::new(attempt))).collect();
        let asks = !removable.is_empty() && !self.yes && !self.dry_run && std::io::stdin().is_terminal();
        removable.extend(temporary_clusters().chain(cached(self.all)?));
        if removable.is_empty() {
            report::print("There is nothing to remove.\n")?;
        }
        if asks || self.dry_run {
            removable.iter().try_for_each(|item| report::print(&format!("Would remove {}\n", item.describe())))?;
        }
        if self.dry_run || (asks && !agrees()?) {
            return Ok(Exit::Passed);
        }
        let mut exit = Exit::Passed;
        for item in removable {
            let what = item.describe();
            match item.remove().await {
                Ok(()) => report::print(&format!("Removed {what}\n"))?,
                Err(error) => {
                    super::complain(&error);
                    exit = error.fault.exit();
                }
            }
        }
        Ok(exit)
    }
}

impl Removable {
    fn describe(&self) -> String {
        let (what, dir) = match self {
            Self::Attempt(attempt) => {
                let gone = if attempt.workspace_missing() { ", which is gone" } else { "" };
                (format!("the cluster and progress of {}{gone}", attempt.record.workspace.display()), attempt.dir())
            }
            Self::TemporaryCluster(cluster) => {
                (format!("the abandoned cluster {}", cluster.dir().display()), cluster.dir())
            }
            Self::Cached(dir, _) => (dir.display().to_string(), dir.as_path()),
        };
        let sizes = walkdir::WalkDir::new(dir).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        report::sanitize(&format!("{what} ({})", indicatif::HumanBytes(sizes.map(|found| found.len()).sum())))
    }

    async fn remove(self) -> Result<()> {
        match self {
            Self::Attempt(attempt) => attempt.delete().await,
            Self::TemporaryCluster(cluster) => cluster.delete().await,
            Self::Cached(dir, _lock) => store::remove_dir(&dir),
        }
    }
}

fn folders_in(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// The clusters of this user's that a killed `grade` or `test` left.
fn temporary_clusters() -> impl Iterator<Item = Removable> {
    use std::os::unix::fs::MetadataExt;
    let is_abandoned = |dir: &PathBuf| {
        let is_old = |found: &std::fs::Metadata| {
            found.modified().ok().and_then(|time| time.elapsed().ok()).is_some_and(|age| age > ABANDONED_AFTER)
        };
        dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"labrun-"))
            && dir.metadata().is_ok_and(|found| found.uid() == nix::unistd::geteuid().as_raw() && is_old(&found))
    };
    let clusters = folders_in(&std::env::temp_dir()).filter(is_abandoned).filter_map(|dir| Cluster::open(&dir).ok()?);
    clusters.filter(|cluster| !cluster.plan().lasting && !cluster.is_running()).map(Removable::TemporaryCluster)
}

/// Downloads that were cut short, and with `all` the programs too.
fn cached(all: bool) -> Result<Vec<Removable>> {
    let mut removable = Vec::new();
    for dir in folders_in(&store::cache_dir()?.join("programs")) {
        if dir.extension().is_some_and(|extension| extension == "partial") {
            removable
                .extend(store::try_lock(&dir.with_extension("lock"))?.map(|lock| Removable::Cached(dir, Some(lock))));
        } else if all {
            removable.push(Removable::Cached(dir, None));
        }
    }
    Ok(removable)
}

fn agrees() -> Result<bool> {
    eprint!("Go ahead? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).context("read your answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
