//! Waiting for a cluster, with a time limit.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How long the API server may take to act on something that it has accepted.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(60);

/// `what` completes "the cluster did not ...".
pub async fn within_time(what: &str, wait: impl Future<Output = Result<()>>) -> Result<()> {
    let late = |_| Error::environment(format!("the cluster did not {what} within {} s", SETTLE_TIMEOUT.as_secs()));
    tokio::time::timeout(SETTLE_TIMEOUT, wait).await.map_err(late)?
}

/// Asks `done` until it says yes. This is for what no watch of one object shows: a socket, a process, discovery.
pub async fn wait_until<F: Future<Output = Result<bool>>>(what: &str, done: impl Fn() -> F) -> Result<()> {
    let started = Instant::now();
    within_time(what, async {
        while !done().await? {
            let pause = (started.elapsed() / 100).clamp(Duration::from_millis(10), Duration::from_millis(50));
            tokio::time::sleep(pause).await;
        }
        Ok(())
    })
    .await
}
