//! What happens to an attempt, and what the engine is busy with.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::check::{Status, StepVerdict};

/// Something that happened to an attempt. It is stored with the attempt, so a field once released must stay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub time: Timestamp,
    #[serde(flatten)]
    pub kind: EventKind,
}

/// Steps and checks are named by their ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum EventKind {
    Created,
    /// The cluster is up: for the first time, after a stop, or after a reset.
    Started,
    Stopped,
    /// The workspace was found in another place.
    Moved {
        from: PathBuf,
        to: PathBuf,
    },
    Checked {
        step: String,
        status: Status,
        failed_checks: Vec<String>,
    },
    /// `number` counts from 1.
    HintGiven {
        step: String,
        number: usize,
    },
    SolutionShown {
        step: String,
    },
    /// labrun did the step for the learner.
    Solved {
        step: String,
    },
    /// The environment kept the solution from running to its end, so the last `Solved` does not count.
    SolveCancelled {
        step: String,
    },
    /// The attempt went back to the start of this step.
    Reset {
        step: String,
    },
    /// These files of the learner's were replaced, and are kept in `folder`.
    FilesKept {
        folder: PathBuf,
        names: Vec<String>,
    },
}

impl EventKind {
    pub fn checked(verdict: &StepVerdict) -> Self {
        let failed_checks = verdict.faults().map(|check| check.id.clone()).collect();
        Self::Checked { step: verdict.id.clone(), status: verdict.status, failed_checks }
    }
}

/// What the engine is doing now. It is not stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// Sent with `bytes` at 0 first, and then for each piece. `total` is 0 if the server does not say.
    Fetching {
        file: String,
        bytes: u64,
        total: u64,
    },
    Fetched,
    /// A download has failed, and is tried again after this many seconds.
    WaitingToRetry {
        why: String,
        seconds: u64,
    },
    PullingImage {
        image: String,
    },
    BuildingPage,
    StartingCluster,
    /// A reset is taking the new cluster through the step with this number.
    RedoingStep {
        number: usize,
    },
    WaitingForAnotherCommand,
    BeginningStep {
        number: usize,
    },
    WaitingForCheck {
        title: String,
    },
    WaitingForScript {
        path: String,
    },
    RunningSolution,
    /// The lab has no text in the language that was asked for.
    LanguageMissing {
        asked: String,
        offered: Vec<String>,
    },
    /// `reused` of the verdicts so far are from an earlier run that was cut short.
    Graded {
        done: usize,
        reused: usize,
        total: usize,
    },
    /// A piece of `labrun test` begins.
    Testing {
        what: String,
    },
}

/// Hears from the engine, on any thread. A call must return at once.
pub trait Observer: Send + Sync {
    fn event(&self, _event: &Event) {}

    fn progress(&self, _progress: &Progress) {}
}

/// For an engine that nobody listens to.
impl Observer for () {}
