//! A lab on a running cluster, and running the lab's own scripts there.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::history::{Histories, HistorySegment};
use super::lab_script::{self, LabScript};
use crate::cluster::{Api, Cluster, StallMonitor, User};
use crate::error::{Context, Error, Result};
use crate::lab::format::FileSource;
use crate::lab::{Lab, Step};
use crate::process::{Job, Outcome};
use crate::store::write_files;
use crate::{addon, sandbox};

pub struct LabCluster<'a> {
    pub lab: &'a Lab,
    pub cluster: &'a Cluster,
    /// A client as the checker.
    pub api: Api,
    /// Whether the learner's files were made on another cluster, as in `grade`.
    pub replayed: bool,
    /// Whether the verdicts go into a hand-in, or are a seat's marks.
    pub is_for_marks: bool,
    /// Folders that a learner's script must not see even if they lie among the system's programs.
    pub secrets: Vec<PathBuf>,
    /// Where the history is: this cluster's log, after those of the clusters that resets have ended.
    pub segments: Vec<HistorySegment>,
    pub histories: Arc<Histories>,
    /// Why `grade` could not apply an object, by its manifest's path and its `Kind/name`.
    refusals: RefCell<HashMap<(String, String), String>>,
}

impl<'a> LabCluster<'a> {
    pub async fn new(lab: &'a Lab, cluster: &'a Cluster) -> Result<Self> {
        let api = cluster.api(User::Checker).await?;
        let segments = vec![HistorySegment { log: cluster.audit_log(), first_step: 1, prelude: 0 }];
        Ok(Self {
            lab,
            cluster,
            api,
            segments,
            histories: Arc::default(),
            replayed: false,
            is_for_marks: false,
            secrets: Vec::new(),
            refusals: RefCell::default(),
        })
    }

    pub fn note_refusal(&self, path: &str, object: &str, why: String) {
        self.refusals.borrow_mut().insert((path.to_owned(), object.to_owned()), why);
    }

    pub(super) fn refusal(&self, source: &FileSource) -> Option<String> {
        self.refusals.borrow().get(&(source.path.clone(), source.object.clone()?)).cloned()
    }

    /// Fails unless the cluster is whole, so that its breakdown is blamed on neither the learner nor the lab.
    pub async fn ensure_working(&self) -> Result<()> {
        self.api.get_path("/livez/etcd").await?.context("use the API server")?;
        if self.cluster.is_running() { Ok(()) } else { Err(Error::environment("the cluster has stopped")) }
    }

    /// Runs one of the lab's scripts in `dir`. Gives nothing if the lab has no such script.
    pub async fn run_script(&self, path: &str, user: User, dir: &Path) -> Result<Option<Outcome>> {
        let Some(script) = self.lab.files.get(path) else { return Ok(None) };
        self.run_commands(path, script, user, dir).await.map(Some)
    }

    /// Runs commands of the lab's, with its variables.
    async fn run_commands(&self, name: &str, script: &str, user: User, dir: &Path) -> Result<Outcome> {
        self.run_bash(name, script, user, dir, lab_script::variables(self.lab)?).await
    }

    /// Runs `script` with bash's strict options. Its errors carry `name`.
    pub async fn run_bash(
        &self,
        name: &str,
        script: &str,
        user: User,
        dir: &Path,
        variables: Vec<(String, String)>,
    ) -> Result<Outcome> {
        let mut env = addon::env(self.cluster, user)?;
        env.extend(variables);
        self.run_lab_script(name, LabScript::new(&self.cluster.host, self.lab, name, script, dir, env)?).await
    }

    async fn run_lab_script(&self, name: &str, script: LabScript) -> Result<Outcome> {
        let (outcome, stalled) = self.run_job(&script.job).await?;
        tracing::debug!(script = name, code = outcome.code, ?stalled, "ran");
        if outcome.succeeded() {
            return Ok(outcome);
        }
        self.ensure_working().await?;
        if outcome.was_killed() {
            Err(Error::environment(format!("the lab's {name} was killed from outside (exit code {})", outcome.code)))
        } else if !stalled.is_zero() {
            Err(Error::environment(format!(
                "the API server did not answer for {stalled:.0?}, and the lab's {name} failed"
            )))
        } else {
            Ok(outcome)
        }
    }

    /// Also gives for how long the API server stalled meanwhile. The job is ended if the cluster stops.
    pub(super) async fn run_job(&self, job: &Job) -> Result<(Outcome, Duration)> {
        let stall_monitor = StallMonitor::start(&self.api);
        tokio::select! {
            outcome = job.run(&self.cluster.host.config.labrun) => Ok((outcome?, stall_monitor.stalled())),
            stopped = self.cluster.stopping() => Err(stopped),
        }
    }

    /// Runs commands that have to succeed, and gives what they printed.
    async fn run_or_fail(&self, name: &str, script: &str, user: User, dir: &Path) -> Result<String> {
        printed(name, self.run_commands(name, script, user, dir).await?)
    }

    /// Brings a new cluster to where the lab begins.
    pub async fn set_up(&self) -> Result<()> {
        let plan = self.cluster.plan();
        // The controllers start a second after the API server, which is before a person has read the first task.
        if plan.lasting && !self.lab.needs_controllers_at_once() {
            return self.cluster.api(User::Controller).await?.make_default_account().await;
        }
        // A lean cluster runs no Pod.
        let await_account = async |namespace: &str| {
            if plan.lean { Ok(()) } else { self.api.await_default_account(namespace).await }
        };
        await_account("default").await?;
        if !plan.lean || self.lab.may_check_rights() {
            super::rights::await_aggregated_roles(&self.api).await?;
        }
        if let Some((name, script)) = self.lab.files.get_key_value("setup.sh") {
            self.run_or_fail(name, script, User::Lab, self.cluster.host.scratch_dir()?.path()).await?;
        }
        await_account(&self.lab.namespace).await
    }

    /// Does a step as the learner: writes its solution's files into `dir`, over any that are there, and runs its commands.
    pub async fn solve(&self, step: &Step, dir: &Path) -> Result<String> {
        write_files(dir, self.lab.contents_in(&step.own("solution")))?;
        self.perform(step, dir).await
    }

    /// Runs the commands of a step's solution as the learner, on the files in `dir`.
    pub async fn perform(&self, step: &Step, dir: &Path) -> Result<String> {
        self.begin(step, true).await?;
        self.run_or_fail(&self.solution_name(step), &self.lab.commands(step), User::Learner, dir).await
    }

    /// Like `solve`, in a seat. The commands may run the learner's scripts and Git hooks, so they get only what the learner has.
    pub async fn solve_in_learners_sandbox(&self, step: &Step, dir: &Path) -> Result<String> {
        write_files(dir, self.lab.contents_in(&step.own("solution")))?;
        let (name, commands) = (self.solution_name(step), self.lab.commands(step));
        let env = lab_script::variables(self.lab)?.into_iter().collect();
        let mut script = LabScript::new(&self.cluster.host, self.lab, &name, &commands, dir, env)?;
        script.withhold_other_work(self.lab, step)?;
        sandbox::learner::confine(&mut script.job, script.home.path(), &self.lab.needs)?;
        printed(&name, self.run_lab_script(&name, script).await?)
    }

    fn solution_name(&self, step: &Step) -> String {
        let script = step.own("solve.sh");
        if self.lab.files.contains_key(&script) { script } else { format!("solution to step {}", step.id) }
    }
}

fn printed(name: &str, outcome: Outcome) -> Result<String> {
    if outcome.succeeded() {
        Ok(outcome.stdout)
    } else {
        Err(Error::lab(format!("the lab's {name} {}", outcome.summary())))
    }
}
