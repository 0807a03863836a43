//! A learner's attempt at a lab: a workspace for their files, and a private folder for the cluster and their progress.

mod find;

mod kept;
pub mod language;
mod marker;
mod reset;
mod solve;
mod start;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use crate::judge::Judge;
pub use find::attempts_dir;
pub use kept::KeptFiles;
pub use marker::{MARKER, Marker};
pub use start::{StartKind, StartOptions};
pub use watch::Watcher;

use crate::check::{Status, StepVerdict};
use crate::cluster::{Cluster, User, ensure_room};
use crate::error::{Context, Error, Result};
use crate::evidence::{LabCluster, Workspace};
use crate::lab::{Lab, Step};
use crate::{addon, store};

const RECORD: &str = "attempt.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub workspace: PathBuf,
    /// A built-in lab's name, or a lab's folder.
    pub lab: String,
    /// The lab's own name.
    #[serde(default)]
    pub id: String,
    pub seed: String,
    /// The one that `--lang` chose. Without it, the locale chooses.
    pub language: Option<String>,
    /// Whether the lab's `setup.sh` has finished.
    pub set_up: bool,
    /// The ids of the steps that passed when they were last checked.
    pub passed: BTreeSet<String>,
    /// The ids of the steps that labrun did for the learner.
    #[serde(default)]
    pub solved: BTreeSet<String>,
    /// How many hints each step has given.
    #[serde(default)]
    pub hints: BTreeMap<String, usize>,
    #[serde(default)]
    resets: Vec<reset::Reset>,
}

pub struct Attempt {
    dir: PathBuf,
    pub record: Record,
    pub cluster: Cluster,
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

    /// The attempt as it is on disk now, for a command that runs for long.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(self.dir.clone())?.ok_or_else(|| Error::usage("the attempt has been deleted"))
    }

    /// The private folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn lab(&self) -> Result<Lab> {
        self.lab_in(None)
    }

    /// The lab in `language`, or else in the attempt's own.
    pub fn lab_in(&self, language: Option<&str>) -> Result<Lab> {
        let folder = crate::library::Library::find(&self.record.lab).map_err(|error| {
            let workspace = shell_word(&self.record.workspace);
            error.with_help(format!("if the lab has moved, run `labrun start NEW-PATH --dir {workspace}`"))
        })?;
        language::note_if_missing(&folder, language);
        Lab::load(&folder, &self.record.seed, &language::choose(&folder, language.or(self.record.language.as_deref())))
    }

    pub fn workspace(&self) -> Result<Workspace> {
        if self.workspace_missing() {
            return Err(Error::usage(format!("the workspace {} is gone", self.record.workspace.display())).with_help(
                "if you moved it, run labrun in its new place; if not, `labrun start` makes it again and `labrun stop --delete` ends the attempt",
            ));
        }
        Workspace::open(&self.record.workspace)
    }

    /// Fails if the workspace claims another seed, since `grade` would then judge its files by other numbers.
    pub fn ensure_own_seed(&self) -> Result<()> {
        let (path, seed) = (self.record.workspace.join(MARKER), &self.record.seed);
        match store::load::<Marker>(&path) {
            Ok(Some(marker)) if marker.lab == self.record.id && marker.seed != *seed => {
                let claimed = crate::text::shorten(&marker.seed, 80);
                let stop = format!("labrun stop --delete --dir {}", shell_word(&self.record.workspace));
                Err(Error::usage(format!(
                    "{} was edited or replaced: it has the seed {claimed}, but the folder holds an attempt at {} with the seed {seed}",
                    path.display(),
                    self.record.id
                ))
                .with_help(format!("put the seed {seed} back into it, or end the attempt with `{stop}`")))
            }
            // The seed has been put back into another attempt's file.
            Ok(Some(marker)) if marker.seed == *seed && marker.is_edited() == Some(true) => {
                Marker::new(&marker.lab, marker.version, seed).save(&self.record.workspace)
            }
            _ => Ok(()),
        }
    }

    /// The lab on this attempt's cluster, with the history of the clusters that it had before.
    pub async fn lab_cluster<'a>(&'a self, lab: &'a Lab) -> Result<LabCluster<'a>> {
        let mut lab_cluster = LabCluster::new(lab, &self.cluster).await?;
        lab_cluster.segments = self.segments();
        Ok(lab_cluster)
    }

    /// The first step that has not passed.
    pub fn current_step<'a>(&self, lab: &'a Lab) -> Option<&'a Step> {
        lab.steps.iter().find(|step| !self.record.passed.contains(&step.id))
    }

    /// Changes the record, on top of whatever another command has changed since this one began.
    fn update(&mut self, change: impl FnOnce(&mut Record)) -> Result<()> {
        let (lock, path) = (self.dir.join("record.lock"), self.dir.join(RECORD));
        // Nobody holds this lock for longer than one write.
        let turn = File::create(&lock).and_then(|file| file.lock().map(|()| file));
        let _turn = turn.context(format!("lock {}", lock.display()))?;
        self.record = store::load(&path)?.unwrap_or_else(|| self.record.clone());
        let before = self.record.clone();
        change(&mut self.record);
        if self.record == before { Ok(()) } else { store::save(&path, &self.record) }
    }

    /// Waits until no other command is starting, solving or resetting this attempt.
    async fn take_turn(&mut self) -> Result<File> {
        let path = self.dir.join("start.lock");
        let turn = match store::try_lock(&path)? {
            Some(turn) => turn,
            None => {
                eprintln!("Waiting for another labrun command on this attempt.");
                store::lock(&path).await?
            }
        };
        *self = self.reopen()?;
        Ok(turn)
    }

    /// Counts one more of the step's hints as given, if it has one more, and says how many have been.
    pub fn take_hint(&mut self, step: &Step) -> Result<usize> {
        self.update(|record| {
            let given = record.hints.entry(step.id.clone()).or_default();
            *given = (*given + 1).min(step.hints.len());
        })?;
        Ok(self.hints_given(step))
    }

    pub fn hints_given(&self, step: &Step) -> usize {
        self.record.hints.get(&step.id).copied().unwrap_or(0).min(step.hints.len())
    }

    pub fn note_verdicts(&mut self, steps: &[StepVerdict]) -> Result<()> {
        let judged = || {
            steps
                .iter()
                .filter(|step| step.status != Status::Error)
                .map(|step| (&step.id, step.status == Status::Passed))
        };
        if judged().all(|(id, passed)| self.record.passed.contains(id) == passed) {
            return Ok(());
        }
        let resets = self.record.resets.len();
        self.update(|record| {
            // A verdict from before a reset says nothing about now.
            for (id, passed) in judged().filter(|_| record.resets.len() == resets) {
                let _ = if passed { record.passed.insert(id.clone()) } else { record.passed.remove(id) };
            }
        })
    }

    pub fn note_solved(&mut self, step: &Step) -> Result<()> {
        self.update(|record| record.solved.extend([step.id.clone()]))
    }

    /// Takes back `note_solved`, where the environment kept the solution from running to its end.
    pub fn note_unsolved(&mut self, step: &Step) -> Result<()> {
        self.update(|record| record.solved.retain(|id| *id != step.id))
    }

    /// Adds the way out to a failure of the environment.
    pub fn with_remedy(&self, error: Error) -> Error {
        if error.fault != crate::error::Fault::Environment || error.help.is_some() {
            return error;
        }
        let (lab, workspace) = (shell_word(Path::new(&self.record.lab)), shell_word(&self.record.workspace));
        error.with_help(format!(
            "nothing is lost, and this is not a score. To go on, run:\nlabrun start {lab} --dir {workspace}"
        ))
    }

    pub fn ensure_running(&self) -> Result<()> {
        ensure_room(self.cluster.dir())?;
        if self.is_resetting() {
            return Err(self.with_remedy(Error::environment("a reset is under way, or was cut short")));
        }
        if self.record.set_up && self.cluster.is_running() {
            return Ok(());
        }
        let why = self.cluster.failure().map(|why| format!(": {why}")).unwrap_or_default();
        Err(self.with_remedy(Error::environment(format!("the cluster is not running{why}"))))
    }

    /// The variables that point a learner's tools at the cluster.
    pub fn variables(&self) -> Result<BTreeMap<String, String>> {
        addon::env(&self.cluster, User::Learner)
    }

    /// Those variables, and a PATH that finds the tools.
    pub fn env(&self) -> Result<BTreeMap<String, String>> {
        let mut env = self.variables()?;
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
