use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::attempt::Attempt;
use crate::cluster::Cluster;
use crate::error::{Doing, Exit, Result};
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

enum Litter {
    Attempt(Box<Attempt>),
    Throwaway(Cluster),
    /// A folder in the cache, and the lock that keeps a download out of it meanwhile.
    Cached(PathBuf, Option<std::fs::File>),
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let attempts = Attempt::all()?.into_iter().filter(|attempt| self.all || attempt.is_homeless());
        let mut litter: Vec<Litter> = attempts.map(|attempt| Litter::Attempt(Box::new(attempt))).collect();
        let asks = !litter.is_empty() && !self.yes && !self.dry_run && std::io::stdin().is_terminal();
        litter.extend(throwaways().chain(cached(self.all)?));
        if litter.is_empty() {
            report::print("There is nothing to remove.\n")?;
        }
        if asks || self.dry_run {
            litter.iter().try_for_each(|item| report::print(&format!("Would remove {}\n", item.describe())))?;
        }
        if self.dry_run || (asks && !agrees()?) {
            return Ok(Exit::Passed);
        }
        let mut exit = Exit::Passed;
        for item in litter {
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

impl Litter {
    fn describe(&self) -> String {
        let (what, dir) = match self {
            Self::Attempt(attempt) => {
                let gone = if attempt.is_homeless() { ", which is gone" } else { "" };
                (format!("the cluster and progress of {}{gone}", attempt.record.workspace.display()), attempt.dir())
            }
            Self::Throwaway(cluster) => (format!("the abandoned cluster {}", cluster.dir().display()), cluster.dir()),
            Self::Cached(dir, _) => (dir.display().to_string(), dir.as_path()),
        };
        let sizes = walkdir::WalkDir::new(dir).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        report::harmless(&format!("{what} ({})", indicatif::HumanBytes(sizes.map(|found| found.len()).sum())))
    }

    async fn remove(self) -> Result<()> {
        match self {
            Self::Attempt(attempt) => attempt.delete().await,
            Self::Throwaway(cluster) => cluster.delete().await,
            Self::Cached(dir, _lock) => store::remove_dir(&dir),
        }
    }
}

fn folders_in(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// The clusters of this user's that a killed `grade` or `test` left.
fn throwaways() -> impl Iterator<Item = Litter> {
    use std::os::unix::fs::MetadataExt;
    let is_abandoned = |dir: &PathBuf| {
        let is_old = |found: &std::fs::Metadata| {
            found.modified().ok().and_then(|time| time.elapsed().ok()).is_some_and(|age| age > ABANDONED_AFTER)
        };
        dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"labrun-"))
            && dir.metadata().is_ok_and(|found| found.uid() == nix::unistd::geteuid().as_raw() && is_old(&found))
    };
    let clusters = folders_in(&std::env::temp_dir()).filter(is_abandoned).filter_map(|dir| Cluster::open(&dir).ok()?);
    clusters.filter(|cluster| !cluster.plan().lasting && !cluster.is_running()).map(Litter::Throwaway)
}

/// Downloads that were cut short, and with `all` the programs too.
fn cached(all: bool) -> Result<Vec<Litter>> {
    let mut litter = Vec::new();
    for dir in folders_in(&store::cache_dir()?.join("programs")) {
        if dir.extension().is_some_and(|extension| extension == "partial") {
            litter.extend(store::try_lock(&dir.with_extension("lock"))?.map(|lock| Litter::Cached(dir, Some(lock))));
        } else if all {
            litter.push(Litter::Cached(dir, None));
        }
    }
    Ok(litter)
}

fn agrees() -> Result<bool> {
    eprint!("Go ahead? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).doing("read your answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
