//! Following who changes what in an attempt's cluster.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;

use super::handle::Attempt;
use crate::error::Context;
use crate::operations::Operation;
use crate::policy::{Action, Policy};
use crate::record::User;
use crate::record::changes::{Change, Follower};

const MAX_CHANGES: usize = 2000;
/// In bytes, of what is read at once.
const PIECE: u64 = 256 << 10;
/// A log's first line has a random id within this many bytes, which tells it from the log that it replaced.
const HEAD: u64 = 256;
/// How long a write is given to be logged, after one that was stored later.
const GRACE: Duration = Duration::from_millis(50);

/// Its clones share one place in the log, so each change is given once among them.
#[derive(Clone)]
pub struct ChangeFeed {
    attempt: Attempt,
    reader: Arc<Mutex<LogReader>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewChanges {
    /// Oldest first. Of very many, only the latest.
    pub changes: Vec<Change>,
    /// Whether they take the place of all that were given before.
    pub replace: bool,
    /// Whether the learner has made any request, even one that only reads, in the part of the log that was new.
    pub learner_was_active: bool,
}

impl Attempt {
    pub fn changes(&self) -> ChangeFeed {
        ChangeFeed { attempt: self.clone(), reader: Arc::default() }
    }
}

impl ChangeFeed {
    /// What has changed on the present cluster since the last call. It does not wait for a change.
    /// Dropping the future can lose what it had read.
    pub fn next(&self) -> Operation<NewChanges> {
        let reader = Arc::clone(&self.reader);
        self.attempt.run(None, async move |attempt, state| {
            // It only looks, so the deadline does not end it.
            Policy { deadline: None, ..attempt.policy }.permit(Action::Timeline, Timestamp::now())?;
            let mut reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
            // Until a reset has finished, nothing tells where its own work ends.
            let Some(prelude) = state.record.resets.last().map_or(Some(0), |reset| reset.prelude) else {
                return Ok(NewChanges::default());
            };
            reader.next(&state.cluster.audit_log(), prelude as u64).context("read the cluster's history")
        })
    }
}

#[derive(Default)]
struct LogReader {
    follower: Follower,
    head: Vec<u8>,
    /// How far the log has been read.
    end: u64,
    changes: VecDeque<Change>,
    /// Whether the caller has been told to replace what it had with this log's changes.
    has_replaced: bool,
}

impl LogReader {
    /// The first `prelude` bytes are from a reset, which did the earlier steps in the learner's name.
    fn next(&mut self, log: &Path, prelude: u64) -> io::Result<NewChanges> {
        match File::open(log) {
            // A reset has removed it, and is about to make another.
            Err(error) if error.kind() == io::ErrorKind::NotFound => *self = Self::default(),
            file => self.catch_up(&file?, prelude)?,
        }
        Ok(NewChanges {
            changes: std::mem::take(&mut self.changes).into(),
            replace: !std::mem::replace(&mut self.has_replaced, true),
            learner_was_active: self.follower.take_learner_activity(),
        })
    }

    fn catch_up(&mut self, file: &File, prelude: u64) -> io::Result<()> {
        let length = file.metadata()?.len();
        let head = read(file, 0, HEAD)?;
        if length < self.end || !head.starts_with(&self.head) {
            *self = Self::default();
        }
        self.head = head;
        if self.end < prelude {
            // The last piece is empty, which lets out the writes that were held.
            while self.read_piece(file, PIECE.min(prelude - self.end))? > 0 {}
            let redone = self.changes.iter_mut().filter(|change| change.by == User::Learner.role());
            redone.for_each(|change| User::Lab.role().clone_into(&mut change.by));
        }
        // Only up to where it ended at first, since it may grow as fast as it is read.
        while self.end < length && self.read_piece(file, PIECE)? > 0 {}
        if self.follower.is_holding() {
            std::thread::sleep(GRACE);
            self.read_piece(file, PIECE)?;
        }
        Ok(())
    }

    fn read_piece(&mut self, file: &File, most: u64) -> io::Result<usize> {
        let piece = read(file, self.end, most)?;
        self.end += piece.len() as u64;
        self.changes.extend(self.follower.feed(&piece));
        self.changes.drain(..self.changes.len().saturating_sub(MAX_CHANGES));
        Ok(piece.len())
    }
}

fn read(mut file: &File, start: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn line(user: &str, verb: &str, name: usize) -> String {
        let event = json!({
            "auditID": name, "verb": verb, "user": { "username": format!("labrun:{user}") }, "userAgent": "kubectl",
            "objectRef": { "resource": "pods", "name": name.to_string() }, "responseStatus": { "code": 201 },
        });
        format!("{event}\n")
    }

    #[test]
    fn a_log_is_followed_as_it_grows_and_anew_when_it_is_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let (log, mut reader) = (dir.path().join("log"), LogReader::default());
        let mut after = |text: &str| {
            std::fs::write(&log, text).unwrap();
            let new = reader.next(&log, 0).unwrap();
            let names: Vec<String> = new.changes.into_iter().map(|change| change.name).collect();
            (names.join(" "), new.replace, new.learner_was_active)
        };
        let text = line("lab", "create", 1) + &line("learner", "create", 2);
        assert_eq!(after(&text[..text.len() - 9]), ("1".into(), true, false));
        assert_eq!(after(&text), ("2".into(), false, true));
        assert_eq!(after(&text), (String::new(), false, false));
        assert_eq!(after(&(text + &line("learner", "list", 3))), (String::new(), false, true));
        let longer: String = (4..9).map(|name| line("lab", "create", name)).collect();
        assert_eq!(after(&longer), ("4 5 6 7 8".into(), true, false));
        assert_eq!(after(""), (String::new(), true, false));
    }

    #[test]
    fn only_the_latest_of_very_many_changes_are_given() {
        let log = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&log, (0..5000).map(|name| line("lab", "create", name)).collect::<String>()).unwrap();
        let changes = LogReader::default().next(log.path(), 0).unwrap().changes;
        assert_eq!((changes.len(), changes[0].name.as_str(), changes[1999].name.as_str()), (2000, "3000", "4999"));
    }
}
