//! Running each of the engine's operations on a thread of its own.
//!
//! An operation reads files, evaluates expressions and waits for processes to end. On its own thread none of that can
//! hold up the caller's runtime or another learner, and a panic ends that operation alone.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};

use crate::error::{Context, Error, Result};

/// Work that begins when it is awaited. It is boxed, since the body of an `async fn` is compiled again with each front end.
pub type Operation<T> = BoxFuture<'static, Result<T>>;

/// As much as a main thread has.
const STACK_SIZE: usize = 8 << 20;

/// Each running operation holds a receiver of the channel, on which nothing is ever sent.
#[derive(Clone, Default)]
pub struct Operations(Arc<watch::Sender<()>>);

impl Operations {
    /// Dropping the future cancels `work` at its next wait, which ends the processes that it started.
    pub async fn run<T: Send + 'static>(&self, work: impl AsyncFnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (mut reply, answer) = oneshot::channel();
        let running = self.0.subscribe();
        let runtime = Handle::current();
        let span = tracing::Span::current();
        let operation = move || {
            let _running = running;
            let _entered = span.enter();
            let done = runtime.block_on(async {
                tokio::select! { biased; () = reply.closed() => None, done = work() => Some(done) }
            });
            done.map(|done| reply.send(done));
        };
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(operation).context("start a thread")?;
        answer.await.map_err(|_| Error::environment("labrun met a bug of its own"))?
    }

    /// Waits until no operation is running, or cleaning up after being cancelled.
    pub async fn idle(&self) {
        self.0.closed().await;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// The runtime has one thread, so this would never end if the first operation ran on it.
    #[tokio::test]
    async fn an_operation_that_blocks_holds_up_no_other() {
        let operations = Operations::default();
        let (sender, receiver) = mpsc::channel();
        let blocked = operations.run(async move || Ok(receiver.recv()));
        let other = operations.run(async move || Ok(sender.send(7)));
        assert_eq!(tokio::join!(blocked, other).0.unwrap(), Ok(7));
    }

    #[tokio::test]
    async fn a_cancelled_operation_has_cleaned_up_once_the_engine_is_idle() {
        let operations = Operations::default();
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().to_owned();
        let (begun, has_begun) = oneshot::channel();
        let endless = operations.run(async move || {
            let _dir = dir;
            begun.send(()).unwrap();
            std::future::pending::<Result<()>>().await
        });
        tokio::select! { _ = endless => unreachable!(), _ = has_begun => {} }
        operations.idle().await;
        assert!(!path.exists());
    }

    #[tokio::test]
    async fn a_panic_is_an_error_of_that_operation() {
        let failed: Result<()> = Operations::default().run(async || panic!("on purpose")).await;
        assert_eq!(failed.unwrap_err().fault, crate::error::Fault::Environment);
    }
}
