//! What a test of a lab found. This is also its JSON report.

use serde::Serialize;

use crate::check::{Status, StepVerdict};
use crate::error::Exit;

#[derive(Debug, Serialize)]
pub struct Proof {
    version: u32,
    pub lab: String,
    pub status: Status,
    pub trials: Vec<Trial>,
}

/// One claim about the lab, and whatever speaks against it.
#[derive(Debug, Serialize)]
pub struct Trial {
    pub name: String,
    pub claim: String,
    pub status: Status,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub message: String,
    /// The verdict that should have been another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Box<StepVerdict>>,
}

impl Proof {
    pub(super) fn new(lab: &str, trials: Vec<Trial>) -> Self {
        let status = trials.iter().map(|trial| trial.status).max().unwrap_or(Status::Passed);
        Self { version: 1, lab: lab.to_owned(), status, trials }
    }

    pub fn exit(&self) -> Exit {
        if self.status == Status::Passed { Exit::Passed } else { Exit::FellShort }
    }
}

impl Trial {
    pub(super) fn new(name: impl Into<String>, claim: impl Into<String>, findings: Vec<Finding>) -> Self {
        let status = if findings.is_empty() { Status::Passed } else { Status::Failed };
        Self { name: name.into(), claim: claim.into(), status, findings }
    }
}

impl Finding {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), step: None }
    }

    pub(super) fn about(message: impl Into<String>, verdict: &StepVerdict) -> Self {
        Self { message: message.into(), step: Some(Box::new(verdict.clone())) }
    }

    /// One for each step that did not pass.
    pub(super) fn of_failed(message: &str, verdicts: &[StepVerdict]) -> Vec<Self> {
        let failed = verdicts.iter().filter(|verdict| verdict.status != Status::Passed);
        failed.map(|verdict| Self::about(message, verdict)).collect()
    }
}
