//! The programs and tasks of a running cluster.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use crate::error::{Context, Error, Result};
use crate::process::{Child, Lifetime};
use crate::{store, text};

/// A log is emptied when it passes this size, so that a cluster left running cannot fill the disk.
const MAX_LOG: u64 = 16 << 20;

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

    pub(super) fn pause(&self) -> impl Drop + '_ {
        self.child.pause()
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
pub(super) fn log_tail(log: &Path) -> String {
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
    /// Every program inherits `lock`.
    pub(super) fn new(dir: &Path, lock: File) -> Self {
        Self { launcher: Launcher { dir: dir.to_owned(), lock: Arc::new(lock) }, tasks: JoinSet::new() }
    }

    pub(super) async fn shut_down(&mut self) {
        self.tasks.shutdown().await;
    }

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
