//! A learner's attempt at a lab: a workspace for their files, and a private folder for the cluster and their progress.

mod judge;
mod marker;
mod start;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use judge::Judge;
pub use marker::{MARKER, Marker};
pub use start::StartOptions;

use crate::check::{Status, StepVerdict};
use crate::cluster::{Cluster, User};
use crate::error::{Doing, Error, Result};
use crate::lab::{Folder, Lab, Step};
use crate::{addon, store};

const RECORD: &str = "attempt.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub workspace: PathBuf,
    /// A built-in lab's name, or a lab's folder.
    pub lab: String,
    pub seed: String,
    pub language: String,
    /// Whether the lab's `setup.sh` has finished.
    pub set_up: bool,
    /// The ids of the steps that passed when they were last checked.
    pub passed: BTreeSet<String>,
}

pub struct Attempt {
    dir: PathBuf,
    pub record: Record,
    pub cluster: Cluster,
}

fn attempts_dir() -> Result<PathBuf> {
    Ok(store::state_dir()?.join("attempts"))
}

/// The private folder of the attempt whose workspace is at this canonical path.
fn dir_for(workspace: &Path) -> Result<PathBuf> {
    Ok(attempts_dir()?.join(hex::encode(&Sha256::digest(workspace.as_os_str().as_encoded_bytes())[..8])))
}

/// A path as one word of a shell command.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), |quoted| quoted.into_owned())
}

impl Attempt {
    fn open(dir: PathBuf) -> Result<Option<Self>> {
        let Some(record) = store::load(&dir.join(RECORD))? else { return Ok(None) };
        Ok(Cluster::open(&dir.join("cluster"))?.map(|cluster| Self { dir, record, cluster }))
    }

    fn of_workspace(workspace: &Path) -> Result<Option<Self>> {
        // A workspace that has been removed still has a cluster to stop.
        let path = workspace.canonicalize().or_else(|_| std::path::absolute(workspace));
        Self::open(dir_for(&path.doing(format!("find {}", workspace.display()))?)?)
    }

    /// Every attempt of this user that can be read.
    pub fn all() -> Result<Vec<Self>> {
        let dirs = std::fs::read_dir(attempts_dir()?).into_iter().flatten().flatten();
        let mut attempts: Vec<Self> = dirs.filter_map(|entry| Self::open(entry.path()).ok().flatten()).collect();
        attempts.sort_by(|a, b| a.record.workspace.cmp(&b.record.workspace));
        Ok(attempts)
    }

    /// The attempt in `workspace`; without one, that of the current folder or one above it, or else the only one running.
    pub fn find(workspace: Option<&Path>) -> Result<Self> {
        const BEGIN: &str = "begin one with `labrun start LAB`; `labrun list` shows the labs";
        if let Some(workspace) = workspace {
            return Self::of_workspace(workspace)?.ok_or_else(|| {
                Error::usage(format!("there is no attempt in {}", workspace.display())).with_help(BEGIN)
            });
        }
        for folder in std::env::current_dir().unwrap_or_default().ancestors().filter(|folder| folder.is_absolute()) {
            if let Some(attempt) = Self::of_workspace(folder)? {
                return Ok(attempt);
            }
        }
        let (running, stopped): (Vec<Self>, Vec<Self>) =
            Self::all()?.into_iter().partition(|attempt| attempt.cluster.is_running());
        let mut candidates = if running.is_empty() { stopped } else { running };
        match candidates.len() {
            0 => Err(Error::usage("there is no attempt").with_help(BEGIN)),
            1 => Ok(candidates.remove(0)),
            _ => {
                let choices: Vec<String> = candidates
                    .iter()
                    .map(|attempt| format!("--dir {}", shell_word(&attempt.record.workspace)))
                    .collect();
                Err(Error::usage("there are several attempts")
                    .with_help(format!("choose one:\n{}", choices.join("\n"))))
            }
        }
    }

    pub fn lab(&self) -> Result<Lab> {
        Lab::load(&Folder::find(&self.record.lab)?, &self.record.seed, &self.record.language)
    }

    /// The first step that has not passed.
    pub fn current_step<'a>(&self, lab: &'a Lab) -> Option<&'a Step> {
        lab.steps.iter().find(|step| !self.record.passed.contains(&step.id))
    }

    /// Changes the record, on top of whatever another command has changed since this one began.
    async fn update(&mut self, change: impl FnOnce(&mut Record)) -> Result<()> {
        let (_turn, path) = (store::lock(&self.dir.join("record.lock")).await?, self.dir.join(RECORD));
        self.record = store::load(&path)?.unwrap_or_else(|| self.record.clone());
        change(&mut self.record);
        store::save(&path, &self.record)
    }

    pub async fn note_verdicts(&mut self, steps: &[StepVerdict]) -> Result<()> {
        let judged = || {
            steps
                .iter()
                .filter(|step| step.status != Status::Error)
                .map(|step| (&step.id, step.status == Status::Passed))
        };
        if judged().all(|(id, passed)| self.record.passed.contains(id) == passed) {
            return Ok(());
        }
        self.update(|record| {
            for (id, passed) in judged() {
                let _ = if passed { record.passed.insert(id.clone()) } else { record.passed.remove(id) };
            }
        })
        .await
    }

    /// Adds the way out to a failure of the environment.
    pub fn with_remedy(&self, error: Error) -> Error {
        if error.fault != crate::error::Fault::Environment || error.help.is_some() {
            return error;
        }
        let (lab, workspace) = (shell_word(Path::new(&self.record.lab)), shell_word(&self.record.workspace));
        error.with_help(format!("nothing is lost, and this is not a score. To bring the cluster back with your work in it, run:\nlabrun start {lab} --dir {workspace}"))
    }

    pub fn expect_running(&self) -> Result<()> {
        if self.cluster.is_running() {
            return Ok(());
        }
        let why = self.cluster.failure().map(|why| format!(": {why}")).unwrap_or_default();
        Err(self.with_remedy(Error::environment(format!("the cluster is not running{why}"))))
    }

    /// The variables that a learner's commands need.
    pub fn env(&self) -> Result<BTreeMap<String, String>> {
        let mut env = addon::env(&self.cluster, User::Learner)?;
        // labrun itself goes last, for a learner who ran it by its path.
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own = crate::process::own_program()?.parent().map(Path::to_owned);
        let rest = std::env::join_paths(std::env::split_paths(&inherited).chain(own)).unwrap_or(inherited);
        env.insert("PATH".to_owned(), addon::search_path(&self.cluster.plan().needs, Some(rest))?);
        Ok(env)
    }

    /// Removes the cluster and the progress. The workspace stays.
    pub async fn delete(self) -> Result<()> {
        self.cluster.delete().await?;
        store::remove_dir(&self.dir)
    }
}
