//! Who changed what in a cluster, worked out from its audit log as that grows.

mod fields;
mod noise;
mod objects;
#[cfg(test)]
mod tests;
mod write;

use serde::Serialize;

use objects::Objects;
use write::{Write, WriteReader};

/// In bytes. Only the start of a longer line is read, which tells who wrote to what, and not which fields.
const MAX_LINE: usize = 1 << 20;

/// One stored write. `web/src/protocol.ts` says what each field holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub time: String,
    pub by: String,
    pub manager: String,
    pub action: ChangeAction,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub subresource: String,
    pub fields: Vec<FieldChange>,
    pub more: usize,
    pub replicas: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeAction {
    Created,
    Changed,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldChange {
    pub path: String,
    pub was: Option<String>,
    pub now: Option<String>,
}

/// Follows the log of one cluster from its first byte.
#[derive(Default)]
pub struct Follower {
    /// The start of a line that has not ended yet.
    line: Vec<u8>,
    reader: WriteReader,
    held: Vec<Write>,
    objects: Objects,
    learner_was_active: bool,
}

impl Follower {
    /// Takes the log's next bytes, which may be none, and may begin and end in the middle of a line.
    ///
    /// A request is logged once it is answered, and a controller may have reacted to it by then. So a write is held
    /// until the next call, whose bytes may have one that was stored before it. Changes come in the stored order.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Change> {
        let due = self.held.last().map(|write| write.place);
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(&piece[..piece.len().min(MAX_LINE - self.line.len())]);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                self.learner_was_active |= write::is_learners(&line);
                self.held.extend(self.reader.read(&line));
            }
        }
        self.held.sort_by_key(|write| write.place);
        let count = self.held.partition_point(|write| Some(write.place) <= due);
        self.held.drain(..count).filter_map(|write| self.objects.apply(write)).collect()
    }

    /// Whether any write waits for the next call of [`Self::feed`].
    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Whether the learner made any request in the lines since this was last asked.
    pub fn take_learner_activity(&mut self) -> bool {
        std::mem::take(&mut self.learner_was_active)
    }
}
