//! Polling until something holds.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How long the API server may take to act on something that it has accepted.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(60);

/// Asks `done` until it says yes. `what` completes "the cluster did not ...".
pub async fn wait_until<F: Future<Output = Result<bool>>>(what: &str, done: impl Fn() -> F) -> Result<()> {
    let started = Instant::now();
    while !done().await? {
        if started.elapsed() > SETTLE_TIMEOUT {
            return Err(Error::environment(format!(
                "the cluster did not {what} within {} s",
                SETTLE_TIMEOUT.as_secs()
            )));
        }
        tokio::time::sleep((started.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(50))).await;
    }
    Ok(())
}
