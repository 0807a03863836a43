//! Ending within two seconds of Ctrl-C, a closed terminal or a request to end, with nothing left running.

use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::error::{Context, Exit, Result};

/// How long a command has to clean up by itself. Ending what it has started takes most of the rest.
const CLEAN_UP: Duration = Duration::from_millis(1300);

#[derive(Clone)]
pub struct Interruption(watch::Receiver<bool>);

impl Interruption {
    /// From now on, a signal ends the process even if the command is computing or blocked, and never notices.
    pub fn listen() -> Result<Self> {
        let listen = |kind| signal(kind).context("listen for signals");
        let mut interrupt = listen(SignalKind::interrupt())?;
        let mut terminate = listen(SignalKind::terminate())?;
        let mut hangup = listen(SignalKind::hangup())?;
        let (sender, receiver) = watch::channel(false);
        tokio::spawn(async move {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
            sender.send_replace(true);
            tokio::time::sleep(CLEAN_UP).await;
            exit_now(Exit::Interrupted);
        });
        Ok(Self(receiver))
    }

    /// Ends when a signal has come.
    pub async fn arrived(&self) {
        let _ = self.0.clone().wait_for(|has_arrived| *has_arrived).await;
    }
}

/// Ends every process that labrun started, and then labrun, whatever its other threads are doing.
pub fn exit_now(exit: Exit) -> ! {
    labrun_engine::abandon_all();
    std::process::exit(exit as i32)
}
