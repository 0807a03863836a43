//! A hand-in: the record of an attempt, as `labrun submit` writes it and `labrun grade` reads it.
//!
//! `docs/instructor/hand-ins.md` describes the format. A field once released must stay, and one that is added needs a default.

mod encoding;
mod evidence;
mod narrowing;
mod redact;
mod secrets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use encoding::Record;
pub use evidence::{StepRecord, describe, is_bound_to_cluster};
pub use redact::Redactor;

use crate::check::AttemptSummary;
use crate::event::{Event, EventKind};
use crate::record::Missing;

/// The file that holds the record, in a hand-in's zip or beside the learner's files.
pub const RECORD_FILE: &str = "hand-in.labrun";
/// How a record begins, whatever its file is called.
pub const RECORD_START: &[u8] = br#"{"labrun":"hand-in""#;
/// In bytes.
pub const MAX_RECORD: u64 = 64 << 20;

/// All of a record but what the cluster said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// The release that wrote it.
    pub labrun: String,
    pub lab: LabStamp,
    pub seed: String,
    /// What the lab's `unseen` variables were drawn from while the evidence was gathered.
    pub unseen_seed: String,
    /// The same in all hand-ins from one attempt.
    pub attempt: String,
    pub started: Option<Timestamp>,
    pub submitted: Timestamp,
    /// In the order of the record's lines.
    pub steps: Vec<StepSummary>,
    pub events: Vec<Event>,
    pub workspace: Files,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabStamp {
    pub id: String,
    pub version: u32,
    pub digest: String,
    /// When the attempt began. The first release did not note it.
    pub digest_at_start: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepSummary {
    pub id: String,
    /// Whether labrun did the step for the learner.
    pub solved: bool,
    /// What the learner was shown. It earns nothing: `grade` only notes where it finds otherwise.
    pub passed: bool,
}

/// A learner's files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files {
    /// The name of their folder, which a learner's script may have in a path.
    pub folder: String,
    pub texts: BTreeMap<String, String>,
    /// Why each other file that the lab asks for could not be read.
    pub unread: BTreeMap<String, String>,
}

impl Files {
    pub fn read(&self, path: &str) -> Result<&str, Missing> {
        let why = || self.unread.get(path).cloned().unwrap_or_else(|| format!("{path} is missing."));
        self.texts.get(path).map(String::as_str).ok_or_else(|| Missing::new(why()))
    }
}

impl Head {
    pub fn step(&self, id: &str) -> Option<&StepSummary> {
        self.steps.iter().find(|step| step.id == id)
    }

    pub fn summary(&self) -> AttemptSummary {
        let count =
            |is_wanted: fn(&EventKind) -> bool| self.events.iter().filter(|event| is_wanted(&event.kind)).count();
        AttemptSummary {
            id: crate::text::shorten(&self.attempt, 40),
            started: self.started,
            submitted: self.submitted,
            hints: count(|kind| matches!(kind, EventKind::HintGiven { .. })),
            resets: count(|kind| matches!(kind, EventKind::Reset { .. })),
        }
    }

    /// Whether labrun once solved the step, which a reset has since undone.
    pub fn was_solved_earlier(&self, id: &str) -> bool {
        let is_solving = |event: &Event| matches!(&event.kind, EventKind::Solved { step } if step == id);
        !self.step(id).is_some_and(|step| step.solved) && self.events.iter().any(is_solving)
    }
}
