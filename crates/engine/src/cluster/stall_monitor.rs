//! Measuring how long an API server does not answer, so that the time is held against nobody.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::task::JoinHandle;

use super::api::Api;

const PERIOD: Duration = Duration::from_millis(500);
/// A longer silence is a stall. A shorter one is a busy machine.
const STALL: Duration = Duration::from_secs(3);

struct Responses {
    last: Instant,
    stalled: Duration,
}

impl Responses {
    fn stalled(&self) -> Duration {
        self.stalled + Some(self.last.elapsed()).filter(|silence| *silence > STALL).unwrap_or_default()
    }
}

/// Asks the API server after its storage until it is dropped.
pub struct StallMonitor {
    responses: Arc<Mutex<Responses>>,
    task: JoinHandle<()>,
}

impl StallMonitor {
    pub fn start(api: &Api) -> Self {
        let responses = Arc::new(Mutex::new(Responses { last: Instant::now(), stalled: Duration::ZERO }));
        let (api, shared) = (api.clone(), Arc::clone(&responses));
        let task = tokio::spawn(async move {
            loop {
                tokio::time::sleep(PERIOD).await;
                if matches!(api.get_path("/livez/etcd").await, Ok(Ok(_))) {
                    let mut responses = shared.lock().unwrap_or_else(PoisonError::into_inner);
                    *responses = Responses { stalled: responses.stalled(), last: Instant::now() };
                }
            }
        });
        Self { responses, task }
    }

    /// The length of all stalls so far.
    pub fn stalled(&self) -> Duration {
        self.responses.lock().unwrap_or_else(PoisonError::into_inner).stalled()
    }
}

impl Drop for StallMonitor {
    fn drop(&mut self) {
        self.task.abort();
    }
}
