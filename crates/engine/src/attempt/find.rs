//! Which attempt a command is about, even if its workspace has been moved.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Attempt, MARKER, Marker, RECORD, Record, shell_word};
use crate::error::{Context, Error, Result};
use crate::store;

pub fn attempts_dir() -> Result<PathBuf> {
    Ok(store::state_dir()?.join("attempts"))
}

/// The private folder for a new attempt at this canonical path. One that has moved away keeps the folder that it had.
pub(super) fn dir_for(workspace: &Path) -> Result<PathBuf> {
    let mut digest = Sha256::digest(workspace.as_os_str().as_encoded_bytes());
    loop {
        let dir = attempts_dir()?.join(hex::encode(&digest[..8]));
        if store::load::<Record>(&dir.join(RECORD))?.is_none_or(|record| record.workspace == workspace) {
            return Ok(dir);
        }
        digest = Sha256::digest(digest);
    }
}

impl Attempt {
    /// Every attempt of this user that can be read.
    pub fn all() -> Result<Vec<Self>> {
        let dirs = std::fs::read_dir(attempts_dir()?).into_iter().flatten().flatten();
        let mut attempts: Vec<Self> = dirs.filter_map(|entry| Self::open(entry.path()).ok().flatten()).collect();
        attempts.sort_by(|a, b| a.record.workspace.cmp(&b.record.workspace));
        Ok(attempts)
    }

    /// Whether the workspace has been removed, or moved to a place where no command has been run yet.
    pub fn workspace_missing(&self) -> bool {
        matches!(self.record.workspace.try_exists(), Ok(false))
    }

    pub(super) fn of_workspace(workspace: &Path) -> Result<Option<Self>> {
        // A workspace that has been removed still has a cluster to stop.
        let path = workspace.canonicalize().or_else(|_| std::path::absolute(workspace));
        let path = path.context(format!("find {}", workspace.display()))?;
        if let Some(attempt) = Self::open(dir_for(&path)?)? {
            return Ok(Some(attempt));
        }
        let mut all = Self::all()?;
        if let Some(index) = all.iter().position(|attempt| attempt.record.workspace == path) {
            return Ok(Some(all.swap_remove(index)));
        }
        let Ok(Some(marker)) = store::load::<Marker>(&path.join(MARKER)) else { return Ok(None) };
        all.retain(|attempt| {
            attempt.record.id == marker.lab && attempt.record.seed == marker.seed && attempt.workspace_missing()
        });
        let Some(mut moved) = all.into_iter().max_by_key(|attempt| attempt.cluster.is_running()) else {
            return Ok(None);
        };
        eprintln!("The attempt in {} has moved to {}.", moved.record.workspace.display(), path.display());
        moved.update(|record| record.workspace = path)?;
        Ok(Some(moved))
    }

    /// The attempt in `workspace`; without one, that of the current folder or one above it, or else the only one running.
    pub fn find(workspace: Option<&Path>) -> Result<Self> {
        const BEGIN: &str = "begin one with `labrun start LAB`; `labrun list` shows the labs";
        let here = workspace.map(Path::to_owned).or_else(enclosing_workspace);
        if let Some(here) = here {
            return Self::of_workspace(&here)?.ok_or_else(|| match store::load::<Marker>(&here.join(MARKER)) {
                Ok(Some(Marker { lab, .. })) => Error::usage(format!(
                    "{} has files of {lab}, but no cluster on this machine",
                    here.display()
                ))
                .with_help(format!(
                    "`labrun start {lab} --dir {0}` gives it one, and `labrun grade {lab} {0}` judges the files alone",
                    shell_word(&here)
                )),
                _ => Error::usage(format!("there is no attempt in {}", here.display())).with_help(BEGIN),
            });
        }
        let (running, stopped): (Vec<Self>, Vec<Self>) =
            Self::all()?.into_iter().partition(|attempt| attempt.cluster.is_running());
        let mut candidates = if running.is_empty() { stopped } else { running };
        match candidates.len() {
            0 => Err(Error::usage("there is no attempt").with_help(BEGIN)),
            1 => Ok(candidates.remove(0)),
            _ => {
                let choice = |attempt: &Self| format!("--dir {}", shell_word(&attempt.record.workspace));
                let choices: Vec<String> = candidates.iter().map(choice).collect();
                Err(Error::usage("there are several attempts")
                    .with_help(format!("choose one:\n{}", choices.join("\n"))))
            }
        }
    }
}

/// The current folder or the nearest above it that is a workspace.
pub(super) fn enclosing_workspace() -> Option<PathBuf> {
    let (here, attempts) = (std::env::current_dir().ok()?, Attempt::all().ok()?);
    let is_workspace = |folder: &&Path| {
        folder.join(MARKER).exists() || attempts.iter().any(|attempt| attempt.record.workspace == *folder)
    };
    here.ancestors().find(is_workspace).map(Path::to_owned)
}
