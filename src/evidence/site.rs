//! A lab on a running cluster, and running the lab's own scripts there.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::history::Era;
use super::{Fact, Workspace, write_files};
use crate::cluster::{Api, Cluster, User, path_string};
use crate::error::{Doing, Error, Result};
use crate::lab::format::FileSource;
use crate::lab::{Lab, Step};
use crate::process::{Job, Outcome};
use crate::{addon, store};

const SCRIPT_TIMEOUT: Duration = Duration::from_secs(180);
/// kubectl spends a third of its short life collecting garbage and waking threads unless told not to.
pub(super) const QUICK_KUBECTL: [(&str, &str); 3] = [("GOGC", "off"), ("GOMEMLIMIT", "128MiB"), ("GOMAXPROCS", "1")];

pub struct Site<'a> {
    pub lab: &'a Lab,
    pub cluster: &'a Cluster,
    /// A client as the checker.
    pub api: Api,
    /// Whether the learner's files were made on another cluster, as in `grade`.
    pub replayed: bool,
    /// Folders that a learner's script must not see even if they lie among the system's programs.
    pub secrets: Vec<PathBuf>,
    /// Where the history is: this cluster's log, after those of the clusters that resets have ended.
    pub eras: Vec<Era>,
    /// Why `grade` could not apply an object, by its manifest's path and its `Kind/name`.
    refusals: RefCell<HashMap<(String, String), String>>,
}

impl<'a> Site<'a> {
    pub async fn new(lab: &'a Lab, cluster: &'a Cluster) -> Result<Self> {
        let api = cluster.api(User::Checker).await?;
        let eras = vec![Era { log: cluster.audit_log(), first_step: 1, prelude: 0 }];
        Ok(Self { lab, cluster, api, eras, replayed: false, secrets: Vec::new(), refusals: RefCell::default() })
    }

    pub fn note_refusal(&self, path: &str, object: &str, why: String) {
        self.refusals.borrow_mut().insert((path.to_owned(), object.to_owned()), why);
    }

    pub(super) fn refusal(&self, source: &FileSource) -> Option<String> {
        self.refusals.borrow().get(&(source.path.clone(), source.object.clone()?)).cloned()
    }

    /// Fails unless the cluster is whole, so that its breakdown is blamed on neither the learner nor the lab.
    pub async fn expect_working(&self) -> Result<()> {
        self.api.get_path("/livez/etcd").await?.doing("use the API server")?;
        if self.cluster.is_running() { Ok(()) } else { Err(Error::environment("the cluster has stopped")) }
    }

    /// Runs one of the lab's scripts in `dir`, with bash's strict options. Gives nothing if the lab has no such script.
    pub async fn run_script(&self, path: &str, user: User, dir: &Path) -> Result<Option<Outcome>> {
        let Some(script) = self.lab.files.get(path) else { return Ok(None) };
        let home = store::scratch_dir()?;
        let mut env = addon::env(self.cluster, user)?;
        for (name, value) in &self.lab.variables {
            env.insert(
                format!("LAB_{}", name.to_uppercase()),
                value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            );
        }
        if script.contains("LAB_DIR") {
            write_files(&home.path().join("lab"), &self.lab.files)?;
            env.insert("LAB_DIR".to_owned(), path_string(&home.path().join("lab"))?);
        }
        let (home_dir, path_list) =
            (path_string(home.path())?, addon::search_path(&self.lab.needs, std::env::var_os("PATH"))?);
        let fixed = [("HOME", home_dir.as_str()), ("TMPDIR", &home_dir), ("PATH", &path_list), ("LANG", "C.UTF-8")];
        env.extend(fixed.into_iter().chain(QUICK_KUBECTL).map(|(name, value)| (name.to_owned(), value.to_owned())));

        let command = ["bash", "-euo", "pipefail", "-c", script, path].map(str::to_owned).to_vec();
        let outcome =
            Job { command, dir: dir.to_owned(), env, timeout: SCRIPT_TIMEOUT, confinement: None }.run().await?;
        if !outcome.succeeded() {
            self.expect_working().await?;
        }
        Ok(Some(outcome))
    }

    /// Runs a script that has to succeed, if the lab has it, and gives what it printed.
    pub async fn expect_script(&self, path: &str, user: User, dir: &Path) -> Result<String> {
        match self.run_script(path, user, dir).await? {
            Some(outcome) if !outcome.succeeded() => Err(Error::lab(format!("the lab's {path} {}", outcome.summary()))),
            outcome => Ok(outcome.map(|outcome| outcome.stdout).unwrap_or_default()),
        }
    }

    /// Brings a new cluster to where the lab begins.
    pub async fn set_up(&self) -> Result<()> {
        self.expect_script("setup.sh", User::Lab, store::scratch_dir()?.path()).await.map(drop)
    }

    /// Does a step as the learner: writes its solution's files into `dir`, over any that are there, and runs `solve.sh`.
    pub async fn solve(&self, step: &Step, dir: &Path) -> Result<String> {
        write_files(dir, self.lab.files_in(&step.own("solution")))?;
        self.expect_script(&step.own("solve.sh"), User::Learner, dir).await
    }

    /// Runs a script that serves as a check, on a decoded copy of the workspace.
    pub(super) async fn probe(&self, path: &str, workspace: &Workspace) -> Result<Fact> {
        let copy = store::scratch_dir()?;
        write_files(copy.path(), workspace.texts(self.lab.steps.iter().flat_map(Step::paths)))?;
        let outcome = self.run_script(path, User::Checker, copy.path()).await?;
        let describe = |outcome: Outcome| json!({ "code": outcome.code, "stdout": outcome.stdout.trim(), "summary": outcome.summary() });
        Ok(outcome.map_or(Value::Null, describe).into())
    }
}
