//! Starting, stopping and removing a cluster.

use std::fs;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::directory::{Cluster, FAILURE, PID, READY};
use super::kind;
use super::plan::{Backend, Plan};
use super::services::log_tail;
use super::wait::wait_until;
use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::process::{Child, Lifetime};
use crate::store;

const START_TIMEOUT: Duration = Duration::from_secs(180);
pub(super) const STOP_GRACE: Duration = Duration::from_secs(10);

/// A cluster that this command started. Dropping it stops the cluster, unless it was released.
pub struct Running(Child);

impl Running {
    /// Lets a lasting cluster outlive this command.
    pub fn release(self) {
        self.0.release();
    }
}

/// A running cluster for one grading or one test.
pub struct TemporaryCluster {
    // Fields are dropped in order, and the processes must end before their folder goes.
    _running: Running,
    pub cluster: Cluster,
    _dir: Scratch,
}

/// A temporary cluster's folder. It holds the only record of a kind node, so it stays for `clean` if the node cannot be removed.
struct Scratch(tempfile::TempDir);

impl Drop for Scratch {
    fn drop(&mut self) {
        let is_gone = kind::remove_now(self.0.path());
        self.0.disable_cleanup(!is_gone);
    }
}

impl Cluster {
    /// Starts a cluster that lasts until the [`TemporaryCluster`] is dropped.
    pub async fn temporary(host: &Host, plan: Plan) -> Result<TemporaryCluster> {
        let dir = Scratch(host.scratch_dir()?);
        let cluster = Self::create(host, dir.0.path(), plan)?;
        Ok(TemporaryCluster { _running: cluster.start().await?, cluster, _dir: dir })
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
        started.map_err(|error| error.with_help(kind::remedy(&self.host)))
    }

    async fn start_supervisor(&self, timeout: Duration) -> Result<Running> {
        let _ = fs::remove_file(self.dir.join(FAILURE));
        let logs = self.dir.join("logs");
        store::private_dir(&logs)?;
        let config = serde_json::to_vec(&*self.host.config).context("give the cluster its settings")?;
        let command = duct::cmd!(&self.host.config.labrun, "supervise", &self.dir).dir(&self.dir).stdin_bytes(config);
        let command = command.stderr_to_stdout().stdout_path(logs.join("supervisor.log"));
        let lifetime = if self.plan().lasting { Lifetime::Detached } else { Lifetime::Asked };
        let supervisor = Child::spawn(&command, lifetime).context("start the cluster")?;
        if self.plan().backend == Backend::Kind {
            supervisor.allow_slow_end();
        }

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
        tracing::debug!(cluster = %self.dir.display(), took = ?started.elapsed(), "started");
        Ok(Running(supervisor))
    }

    pub async fn ensure_answering(&self) -> Result<()> {
        self.api(super::User::Checker).await?.get_path("/livez/etcd").await?.context("use the API server").map(drop)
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

    /// Stops the cluster and makes it as it was before its first start, with this plan. If this is cut short, it can be run again.
    pub async fn renew(&mut self, plan: Plan) -> Result<()> {
        self.stop().await?;
        kind::remove(self).await?;
        self.empty()?;
        self.initialize(plan)
    }

    /// Stops the cluster and removes all that it stored.
    pub async fn delete(&self) -> Result<()> {
        self.stop().await?;
        kind::remove(self).await?;
        store::remove_dir(&self.dir)
    }
}
