//! The background process that owns a running cluster's programs and add-ons.
//!
//! Its programs die with it, and it ends when any of them does, so a cluster is either whole or stopped.
//! All of them hold the lock on one file, which is therefore free exactly when none is left.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

use super::{Backend, Cluster, kind, local, programs, wait_until};
use crate::error::{Context, Error, Fault, Result};
use crate::process::{Child, Lifetime, own_program};
use crate::{store, text};

const LOCK: &str = "running.lock";
const PID: &str = "supervisor.pid";
const READY: &str = "ready";
/// Why the supervisor last ended by itself.
const FAILURE: &str = "failure.txt";
const START_TIMEOUT: Duration = Duration::from_secs(180);
const STOP_GRACE: Duration = Duration::from_secs(10);
/// A log is emptied when it passes this size, so that a cluster left running cannot fill the disk.
const MAX_LOG: u64 = 16 << 20;

/// A cluster that this command started. Dropping it stops the cluster, unless it was released.
pub struct Running(Child);

impl Running {
    /// Lets a lasting cluster outlive this command.
    pub fn release(self) {
        self.0.release();
    }
}

impl Cluster {
    fn has_processes(&self) -> Result<bool> {
        let Ok(file) = File::open(self.dir.join(LOCK)) else { return Ok(false) };
        // A shared lock, so that two commands that ask at once do not take each other for the cluster.
        match file.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(fs::TryLockError::WouldBlock) => Ok(true),
            Err(fs::TryLockError::Error(error)) => Err(error).context("tell whether the cluster is running"),
        }
    }

    pub fn is_running(&self) -> bool {
        self.dir.join(READY).exists() && self.has_processes().unwrap_or(false)
    }

    /// Waits until the cluster has stopped, and gives that as an error.
    pub async fn stopping(&self) -> Error {
        while self.is_running() {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        // A script that has noticed too gets a moment to tidy up.
        tokio::time::sleep(Duration::from_secs(1)).await;
        let why = self.failure().map(|why| format!(": {why}")).unwrap_or_default();
        Error::environment(format!("the cluster stopped{why}"))
    }

    /// Why the cluster stopped, if it was not asked to.
    pub fn failure(&self) -> Option<String> {
        fs::read_to_string(self.dir.join(FAILURE)).ok().filter(|text| !text.is_empty())
    }

    /// Replaces a failure of the environment with its cause, if that is the cluster's stopping.
    pub async fn explain<T>(&self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(error) if error.fault == Fault::Environment && !self.is_running() => {
                // The supervisor records why once it has ended everything else.
                let _ = wait_until("stop", || async { Ok(!self.has_processes()?) }).await;
                Err(self.failure().map_or(error, |why| Error::environment(format!("the cluster stopped: {why}"))))
            }
            outcome => outcome,
        }
    }

    /// Starts the cluster, after ending whatever is left of an earlier run, and waits until it is ready.
    pub async fn start(&self) -> Result<Running> {
        self.stop().await?;
        // A cluster from an earlier release then records all that this one's checks look for.
        self.write_audit_policy()?;
        if self.plan().backend == Backend::Local {
            return self.start_supervisor(START_TIMEOUT).await;
        }
        kind::prepare(self).await?;
        let started = self.start_supervisor(kind::START_TIMEOUT).await;
        if started.is_err() {
            let _ = self.stop().await;
        }
        started.map_err(|error| error.with_help(kind::remedy()))
    }

    async fn start_supervisor(&self, timeout: Duration) -> Result<Running> {
        let _ = fs::remove_file(self.dir.join(FAILURE));
        let logs = self.dir.join("logs");
        store::private_dir(&logs)?;
        let command = duct::cmd!(own_program()?, "supervise", &self.dir).dir(&self.dir).stdin_null();
        // A relative path would mean something else in the supervisor's folder.
        let command = programs::named_folder()?
            .into_iter()
            .fold(command, |command, folder| command.env(programs::FOLDER_SETTING, folder));
        let command = command.stderr_to_stdout().stdout_path(logs.join("supervisor.log"));
        let lifetime = if self.plan().lasting { Lifetime::Detached } else { Lifetime::Asked };
        let supervisor = Child::spawn(&command, lifetime).context("start the cluster")?;

        let started = Instant::now();
        while !self.dir.join(READY).exists() {
            let why = if supervisor.has_ended() {
                self.failure().unwrap_or_else(|| log_tail(&logs.join("supervisor.log")))
            } else if started.elapsed() > timeout {
                format!("it was not ready after {} s", timeout.as_secs())
            } else {
                tokio::time::sleep(Duration::from_millis(10)).await;
                continue;
            };
            return Err(Error::environment(format!("the cluster did not start: {why}")));
        }
        Ok(Running(supervisor))
    }

    /// Ends every process of the cluster and keeps its data.
    pub async fn stop(&self) -> Result<()> {
        let started = Instant::now();
        wait_until("stop", || async {
            if !self.has_processes()? {
                return Ok(true);
            }
            let pid = fs::read_to_string(self.dir.join(PID)).ok().and_then(|pid| pid.parse().ok());
            let signal = if started.elapsed() < STOP_GRACE { Signal::SIGTERM } else { Signal::SIGKILL };
            let _ = pid.map(|pid| kill(Pid::from_raw(pid), signal));
            Ok(false)
        })
        .await?;
        for stale in [READY, PID] {
            let _ = fs::remove_file(self.dir.join(stale));
        }
        kind::halt(self).await
    }
}

/// Starts programs that belong to the cluster.
#[derive(Clone)]
pub struct Launcher {
    dir: PathBuf,
    lock: Arc<File>,
}

/// A program of the cluster. Dropping it kills it.
pub struct Program {
    name: String,
    log: PathBuf,
    child: Child,
}

impl Launcher {
    /// Starts `command` in the cluster's folder, with its output in `logs/NAME.log`.
    /// Its environment holds only what `command` itself sets.
    pub fn launch(&self, name: &str, command: &duct::Expression) -> Result<Program> {
        let what = format!("start {name}");
        let log = self.dir.join("logs").join(format!("{name}.log"));
        store::write(&log, "")?;
        let output = File::options().append(true).open(&log).context(&what)?;
        let command = command.stderr_to_stdout().stdout_file(output).stdin_file(self.lock.try_clone().context(&what)?);
        let command = command.dir(&self.dir).full_env([("HOME", &self.dir)]);
        Ok(Program { name: name.to_owned(), log, child: Child::spawn(&command, Lifetime::Killed).context(what)? })
    }
}

impl Program {
    pub(super) fn while_paused(&self, work: impl FnOnce()) {
        self.child.while_paused(work);
    }

    /// Waits for the program to end, which it never should.
    pub async fn failure(&self) -> Error {
        let trim_log = async {
            loop {
                tokio::time::sleep(Duration::from_secs(60)).await;
                if fs::metadata(&self.log).is_ok_and(|log| log.len() > MAX_LOG) {
                    let _ = fs::write(&self.log, "");
                }
            }
        };
        let ended = tokio::select! { ended = self.child.wait() => ended, never = trim_log => never };
        let status = ended.map_or_else(|error| error.to_string(), |output| output.status.to_string());
        Error::environment(format!("{} ended ({status}). Its log ends:\n{}", self.name, log_tail(&self.log)))
    }
}

/// A log's last words. A Go program that crashes says why before it lists its stacks, which can fill pages.
fn log_tail(log: &Path) -> String {
    let log = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
    let is_crash = |line: &&str| line.starts_with("panic: ") || line.starts_with("fatal error: ");
    let crash: Vec<&str> = log.lines().skip_while(|line| !is_crash(line)).take(12).collect();
    if crash.is_empty() { text::tail(&log, 4) } else { text::tail(&crash.join("\n"), 12) }
}

/// The programs and tasks that make up a running cluster. If one of them ends, the cluster stops.
pub struct Services {
    pub launcher: Launcher,
    tasks: JoinSet<Error>,
}

impl Services {
    /// Runs a program for as long as the cluster runs. See [`Launcher::launch`].
    pub fn program(&mut self, name: &str, command: &duct::Expression) -> Result<()> {
        let program = self.launcher.launch(name, command)?;
        self.adopt(program);
        Ok(())
    }

    /// Keeps a program that is already running for as long as the cluster runs.
    pub fn adopt(&mut self, program: Program) {
        self.tasks.spawn(async move { program.failure().await });
    }

    /// Runs a task for as long as the cluster runs.
    pub fn task(&mut self, name: &'static str, task: impl Future<Output = Result<()>> + Send + 'static) {
        self.tasks
            .spawn(async move { task.await.err().unwrap_or_else(|| Error::environment(format!("{name} ended"))) });
    }

    /// Waits for `work`, unless a service fails first.
    pub async fn alongside<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            Some(ended) = self.tasks.join_next() => Err(ended.unwrap_or_else(Error::environment)),
            done = work => done,
        }
    }
}

/// Runs the cluster in `dir` until asked to end. `add_ons` is called once the API server is up.
pub async fn supervise(dir: &Path, add_ons: impl AsyncFnOnce(&Cluster, &mut Services) -> Result<()>) -> Result<()> {
    let cluster = Cluster::open(dir)?.ok_or_else(|| Error::usage(format!("{} holds no cluster", dir.display())))?;
    let mut asked_to_end = signal(SignalKind::terminate()).context("listen for signals")?;
    let lock =
        tokio::time::timeout(STOP_GRACE, store::lock(&dir.join(LOCK))).await.context("take over the cluster")??;
    store::write(&dir.join(PID), std::process::id().to_string())?;
    let mut services =
        Services { launcher: Launcher { dir: dir.to_owned(), lock: Arc::new(lock) }, tasks: JoinSet::new() };

    let run = async {
        services.task("the watch on free space", super::room::guard(dir.to_owned()));
        // A server that was killed may have left half a line.
        let log = File::options().append(true).create(true).open(cluster.audit_log());
        log.and_then(|mut log| log.write_all(b"\n")).context("open the history")?;
        match cluster.plan().backend {
            Backend::Kind => kind::boot(&cluster, &mut services).await?,
            Backend::Local => local::boot(&cluster, &mut services).await?,
        }
        add_ons(&cluster, &mut services).await?;
        store::write(&dir.join(READY), "")?;
        services.alongside(std::future::pending()).await
    };
    let ended: Result<()> = tokio::select! { ended = run => ended, _ = asked_to_end.recv() => Ok(()) };
    let _ = fs::remove_file(dir.join(READY));
    services.tasks.shutdown().await;
    let ended = ended.and(kind::halt(&cluster).await);
    match &ended {
        Err(error) => drop(fs::write(dir.join(FAILURE), &error.message)),
        // The command that made a throwaway cluster may have been killed, and then nobody else would remove it.
        Ok(()) if !cluster.plan().lasting => store::remove_dir(dir)?,
        Ok(()) => {}
    }
    // The lock must outlast this process, or `stop` could return while it is still there.
    std::mem::forget(services);
    ended
}
