//! Judging one submission in a process of its own, `labrun replay`, so that it can cost no other anything.
//!
//! The process watches its own memory and CPU time. Past a limit it gives up, and another carries on from the next step.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::replay::{Replay, Stage};
use super::{hand_in, submissions};
use crate::check::{self, CheckVerdict, Status, StepVerdict};
use crate::cluster::{Backend, Cluster};
use crate::config::{Config, Limits};
use crate::error::{Context, Error, Result};
use crate::evidence::Workspace;
use crate::hand_in::{RecordJudge, ScriptCluster};
use crate::host::Host;
use crate::lab::{DEFAULT_LANGUAGE, Lab, LabSource, Step};
use crate::operations::Operations;
use crate::process::{Child, Lifetime};
use crate::replay::ReplayState;
use crate::text;

const POLL_PERIOD: Duration = Duration::from_millis(40);

/// What the process reads from its standard input.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub(super) config: Config,
    pub(super) lab: LabSource,
    pub(super) seed: String,
    pub(super) backend: Backend,
    /// Not a `PathBuf`, which JSON can hold only if it is UTF-8.
    pub(super) workspace: OsString,
    pub(super) secrets: Vec<OsString>,
    pub(super) state: ReplayState,
    /// Whether to judge by the record in the workspace, and not by a replay of its files.
    pub(super) by_record: bool,
    /// The folder of a cluster to run a hand-in's scripts on.
    pub(super) cluster: Option<OsString>,
}

/// What the process writes to its standard output.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Finished {
        state: ReplayState,
        uids: Vec<String>,
    },
    /// A step's files have passed a limit, and the later steps are still to be judged.
    GaveUp(ReplayState),
    /// The next step of a hand-in has a script to run.
    NeedsCluster(ReplayState),
    Failed(Error),
}

/// Also gives the uids in the submission's files. `cluster` is asked for the folder of one only if a hand-in needs it.
pub(super) async fn judge(
    mut order: Order,
    mut cluster: impl AsyncFnMut() -> Result<PathBuf>,
) -> Result<(ReplayState, Vec<String>)> {
    let what = "judge the submission";
    loop {
        let input = serde_json::to_vec(&order).context(what)?;
        let command = duct::cmd!(&order.config.labrun, "replay").stdin_bytes(input).stdout_capture().stderr_capture();
        let worker = Child::spawn(&command, Lifetime::Asked).context(what)?;
        if order.backend == Backend::Kind {
            worker.allow_slow_end();
        }
        let output = worker.wait().await.context(what)?;
        let said = String::from_utf8_lossy(&output.stderr);
        said.lines().for_each(|line| tracing::warn!("worker: {line}"));
        match serde_json::from_slice(&output.stdout) {
            Ok(Reply::Finished { state, uids }) => return Ok((state, uids)),
            Ok(Reply::GaveUp(state)) => order.state = state,
            Ok(Reply::NeedsCluster(state)) => (order.state, order.cluster) = (state, Some(cluster().await?.into())),
            Ok(Reply::Failed(error)) => return Err(error),
            Err(_) => {
                return Err(Error::environment(format!("cannot {what} ({}): {}", output.status, text::tail(&said, 4))));
            }
        }
    }
}

/// What the replay has last said of itself.
#[derive(Default)]
struct Checkpoint {
    /// Set while the learner's files are being read: the state before that, and the step that they belong to.
    reading: Option<(ReplayState, usize)>,
    /// Whether it has said anything since this was last cleared.
    is_fresh: bool,
}

/// What `labrun replay` runs.
#[derive(Default)]
pub struct Worker(Operations);

impl Worker {
    /// The replay may still be computing when this returns, so the caller must then end the process.
    pub fn work(&self, order: Order) -> LocalBoxFuture<'_, Reply> {
        Box::pin(async { replay_within_limits(&self.0, order).await.unwrap_or_else(Reply::Failed) })
    }

    /// Waits until a replay that was cancelled has ended its processes.
    pub async fn idle(&self) {
        self.0.idle().await;
    }
}

/// A report has no place for a list of problems.
pub(super) fn with_first_problem(error: Error) -> Error {
    match error.problems.first() {
        Some(first) => Error::lab(format!("{error}: {}:{}: {}", first.file, first.line, first.message)),
        None => error,
    }
}

async fn replay_within_limits(operations: &Operations, order: Order) -> Result<Reply> {
    let lab = Arc::new(
        Lab::load(&order.lab, &order.seed, DEFAULT_LANGUAGE).map_err(with_first_problem)?.drawn_for(&order.seed)?,
    );
    let checkpoint = Arc::new(Mutex::new(Checkpoint::default()));
    let limits = order.config.limits;
    let replay = {
        let lab = Arc::clone(&lab);
        let checkpoint = Arc::clone(&checkpoint);
        operations.run(async move || finish(order, &lab, &checkpoint).await)
    };
    let excess = tokio::select! { reply = replay => return reply, excess = excess(limits, &checkpoint) => excess? };
    let Some((mut state, step)) = checkpoint.lock().unwrap_or_else(PoisonError::into_inner).reading.take() else {
        return Err(Error::lab(format!("even with the lab's own files, judging took {excess}")));
    };
    if step < state.next_step() {
        state.note_oversized(step);
        return Ok(Reply::GaveUp(state));
    }
    let why = format!(
        "Judging this step took {excess}, which is the limit. Make its files smaller, and hand in only what the task asks for."
    );
    let failed = CheckVerdict::new("The step can be judged within the limits", Status::Failed, why);
    state.fail_oversized(StepVerdict::new(&lab.steps[step - 1], vec![failed]));
    Ok(Reply::GaveUp(state))
}

async fn finish(order: Order, lab: &Lab, checkpoint: &Mutex<Checkpoint>) -> Result<Reply> {
    let workspace = Workspace::open(Path::new(&order.workspace))?;
    let secrets: Vec<PathBuf> = order.secrets.into_iter().map(Into::into).collect();
    let on_stage = |stage: Stage| {
        let mut checkpoint = checkpoint.lock().unwrap_or_else(PoisonError::into_inner);
        checkpoint.is_fresh = true;
        match stage {
            Stage::Preparing => checkpoint.reading = None,
            Stage::Judging(state) => checkpoint.reading = Some((state.clone(), state.next_step())),
            Stage::Settling(state, step) => checkpoint.reading = Some((state.clone(), step)),
            Stage::Waiting => {}
        }
    };
    let host = Host::new(order.config);
    if order.by_record {
        let record = hand_in::read(&workspace)?;
        let as_seen = Lab::load_as_seen(&order.lab, &order.seed, &record.head.unseen_seed, DEFAULT_LANGUAGE)?;
        let lab_as_seen = &as_seen.drawn_for(&order.seed)?;
        let cluster = order.cluster.map(|dir| Cluster::open(&host, Path::new(&dir))).transpose()?.flatten();
        let scripts = cluster.as_ref().map(|cluster| ScriptCluster { cluster, secrets: &secrets });
        let judge = RecordJudge { host: &host, lab, lab_as_seen, record: &record, scripts };
        return finish_by_record(&judge, order.state, &on_stage).await;
    }
    let replay = Replay {
        host: &host,
        lab,
        backend: order.backend,
        workspace: &workspace,
        secrets: &secrets,
        on_stage: &on_stage,
    };
    let state = replay.finish(order.state).await?;
    Ok(Reply::Finished { state, uids: submissions::uids(&workspace, lab) })
}

async fn finish_by_record(judge: &RecordJudge<'_>, mut state: ReplayState, on_stage: &dyn Fn(Stage)) -> Result<Reply> {
    for number in state.next_step()..=judge.lab.steps.len() {
        on_stage(Stage::Judging(&state));
        match judge.step(number).await? {
            Some(verdict) => state.verdicts.push(verdict),
            None => return Ok(Reply::NeedsCluster(state)),
        }
    }
    let texts =
        judge.lab.steps.iter().flat_map(Step::paths).filter_map(|path| judge.record.head.workspace.read(path).ok());
    Ok(Reply::Finished { state, uids: check::uids(texts) })
}

/// Ends once this process has passed a limit, with words that follow "took".
async fn excess(limits: Limits, checkpoint: &Mutex<Checkpoint>) -> Result<String> {
    let mut system = System::new().context("measure labrun's own memory")?;
    let own = Pid::from_u32(std::process::id());
    let wanted = ProcessRefreshKind::nothing().with_memory().with_cpu().without_tasks();
    let mut cpu_at_checkpoint = Duration::ZERO;
    loop {
        tokio::time::sleep(POLL_PERIOD).await;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
        let Some(process) = system.process(own) else {
            return Err(Error::environment("cannot measure labrun's own memory"));
        };
        let cpu = Duration::from_millis(process.accumulated_cpu_time());
        if std::mem::take(&mut checkpoint.lock().unwrap_or_else(PoisonError::into_inner).is_fresh) {
            cpu_at_checkpoint = cpu;
        }
        if process.memory() > limits.memory {
            return Ok(format!("more than {} MiB of memory", limits.memory >> 20));
        }
        if cpu.saturating_sub(cpu_at_checkpoint) > limits.cpu_time {
            return Ok(format!("more than {} s of CPU time", limits.cpu_time.as_secs()));
        }
    }
}
