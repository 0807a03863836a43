//! The clusters that hand-ins' scripts run on. A script can only read, so one cluster serves many, one after another.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::replay;
use crate::cluster::{Backend, TemporaryCluster};
use crate::error::Result;
use crate::host::Host;
use crate::lab::Lab;

/// A cluster on which the lab's own files have done every step.
pub(super) struct Solved {
    /// The values and the tasks that were drawn for the lab.
    drawn: Vec<Value>,
    pub temporary: TemporaryCluster,
}

/// Those that are idle. There are never more than were once in use together.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Solved>>);

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Solved>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn take(&self, host: &Host, lab: &Lab, backend: Backend) -> Result<Solved> {
        let drawn =
            Vec::from_iter(lab.drawn.iter().cloned().chain(lab.steps.iter().map(|step| step.id.as_str().into())));
        let idle = {
            let mut idle = self.idle();
            let index = idle.iter().position(|solved| solved.drawn == drawn);
            index.map(|index| idle.swap_remove(index)).or_else(|| idle.pop())
        };
        match idle.filter(|solved| solved.drawn == drawn && solved.temporary.cluster.is_running()) {
            Some(solved) => Ok(solved),
            None => Ok(Solved { drawn, temporary: replay::solved_cluster(host, lab, backend).await? }),
        }
    }

    pub fn give_back(&self, solved: Solved) {
        self.idle().push(solved);
    }
}
