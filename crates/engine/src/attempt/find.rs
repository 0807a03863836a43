//! Which attempt a command is about, even if its workspace has been moved.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::marker::{MARKER, Marker};
use super::state::{AttemptState, RECORD, Record};
use crate::error::{Context, Error, Result};
use crate::event::EventKind;
use crate::host::Host;
use crate::store;
use crate::text::shell_word;

pub(super) fn attempts_dir(host: &Host) -> PathBuf {
    host.config.state_dir.join("attempts")
}

/// The private folder for a new attempt at this canonical path. One that has moved away keeps the folder that it had.
pub(super) fn dir_for(host: &Host, workspace: &Path) -> Result<PathBuf> {
    let mut digest = Sha256::digest(workspace.as_os_str().as_encoded_bytes());
    loop {
        let dir = attempts_dir(host).join(hex::encode(&digest[..8]));
        if store::load::<Record>(&dir.join(RECORD))?.is_none_or(|record| record.workspace == workspace) {
            return Ok(dir);
        }
        digest = Sha256::digest(digest);
    }
}

impl AttemptState {
    /// Every attempt of this user that can be read.
    pub fn all(host: &Host) -> Result<Vec<Self>> {
        let dirs = std::fs::read_dir(attempts_dir(host)).into_iter().flatten().flatten();
        let mut attempts: Vec<Self> = dirs.filter_map(|entry| Self::open(host, entry.path()).ok().flatten()).collect();
        attempts.sort_by(|a, b| a.record.workspace.cmp(&b.record.workspace));
        Ok(attempts)
    }

    /// Whether the workspace has been removed, or moved to a place where no command has been run yet.
    pub fn workspace_missing(&self) -> bool {
        matches!(self.record.workspace.try_exists(), Ok(false))
    }

    /// A front end that names no owner may use every attempt.
    pub(super) fn is_open_to(&self, owner: Option<&str>) -> bool {
        owner.is_none_or(|owner| self.record.owner.as_deref() == Some(owner))
    }

    /// A workspace that has moved is matched only with an attempt that is open to `owner`.
    pub(super) fn of_workspace(host: &Host, workspace: &Path, owner: Option<&str>) -> Result<Option<Self>> {
        // A workspace that has been removed still has a cluster to stop.
        let whole = host.config.current_dir.join(workspace);
        let path = whole.canonicalize().or_else(|_| std::path::absolute(whole));
        let path = path.context(format!("find {}", workspace.display()))?;
        if let Some(attempt) = Self::open(host, dir_for(host, &path)?)? {
            return Ok(Some(attempt));
        }
        let mut all = Self::all(host)?;
        if let Some(index) = all.iter().position(|attempt| attempt.record.workspace == path) {
            return Ok(Some(all.swap_remove(index)));
        }
        let Ok(Some(marker)) = store::load::<Marker>(&path.join(MARKER)) else { return Ok(None) };
        all.retain(|attempt| {
            attempt.record.id == marker.lab
                && attempt.record.seed == marker.seed
                && attempt.workspace_missing()
                && attempt.is_open_to(owner)
        });
        let Some(mut moved) = all.into_iter().max_by_key(|attempt| attempt.cluster.is_running()) else {
            return Ok(None);
        };
        let from = moved.record.workspace.clone();
        moved.update(|record| record.workspace.clone_from(&path))?;
        moved.emit(EventKind::Moved { from, to: path })?;
        Ok(Some(moved))
    }

    /// The attempt in `workspace`; without one, that of the current folder or one above it, or else the only one running.
    pub fn find(host: &Host, workspace: Option<&Path>) -> Result<Self> {
        const BEGIN: &str = "begin one with `labrun start LAB`; `labrun list` shows the labs";
        let here = workspace.map(Path::to_owned).or_else(|| enclosing_workspace(host));
        if let Some(here) = here {
            return Self::of_workspace(host, &here, None)?.ok_or_else(|| {
                match store::load::<Marker>(&here.join(MARKER)) {
                Ok(Some(Marker { lab, .. })) => Error::usage(format!(
                    "{} has files of {lab}, but no cluster on this machine",
                    here.display()
                ))
                .with_help(format!(
                    "`labrun start {lab} --dir {}` gives it an empty one. For a lab that you were given, put the path of its zip or folder in place of {lab}",
                    shell_word(&here)
                )),
                _ => Error::usage(format!("there is no attempt in {}", here.display())).with_help(BEGIN),
            }
            });
        }
        let (running, stopped): (Vec<Self>, Vec<Self>) =
            Self::all(host)?.into_iter().partition(|attempt| attempt.cluster.is_running());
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
pub(super) fn enclosing_workspace(host: &Host) -> Option<PathBuf> {
    let attempts = AttemptState::all(host).ok()?;
    let is_workspace = |folder: &&Path| {
        folder.join(MARKER).exists() || attempts.iter().any(|attempt| attempt.record.workspace == *folder)
    };
    host.config.current_dir.ancestors().filter(|folder| folder.is_absolute()).find(is_workspace).map(Path::to_owned)
}
