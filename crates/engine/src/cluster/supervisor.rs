//! The background process that owns a running cluster's programs and add-ons.
//!
//! Its programs die with it, and it ends when any of them does, so a cluster is either whole or stopped.
//! All of them hold the lock on one file, which is therefore free exactly when none is left.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use tokio::signal::unix::{SignalKind, signal};

use super::directory::{Cluster, FAILURE, LOCK, PID, READY};
use super::lifecycle::STOP_GRACE;
use super::plan::Backend;
use super::services::Services;
use super::{kind, local};
use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::store;

/// Runs the cluster in `dir` until asked to end. `add_ons` is called once the API server is up.
pub async fn supervise(
    host: &Host,
    dir: &Path,
    add_ons: impl AsyncFnOnce(&Cluster, &mut Services) -> Result<()>,
) -> Result<()> {
    let cluster =
        Cluster::open(host, dir)?.ok_or_else(|| Error::usage(format!("{} holds no cluster", dir.display())))?;
    let mut asked_to_end = signal(SignalKind::terminate()).context("listen for signals")?;
    let lock =
        tokio::time::timeout(STOP_GRACE, store::lock(&dir.join(LOCK))).await.context("take over the cluster")??;
    store::write(&dir.join(PID), std::process::id().to_string())?;
    let mut services = Services::new(dir, lock);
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
    services.shut_down().await;
    let ended = ended.and(kind::halt(&cluster).await);
    match &ended {
        Err(error) => drop(fs::write(dir.join(FAILURE), &error.message)),
        // The command that made a temporary cluster may have been killed, and then nobody else would remove it.
        Ok(()) if !cluster.plan().lasting => store::remove_dir(dir)?,
        Ok(()) => {}
    }
    // The lock must outlast this process, or `stop` could return while it is still there.
    std::mem::forget(services);
    ended
}
