//! Reading the history from the audit logs of an attempt's clusters.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Context, Result};
pub use crate::record::history::{History, is_write};

/// This much of what was last read is read again, to tell a log that has grown from one that was replaced.
const OVERLAP: usize = 256;

/// One of the clusters that an attempt has had. Each reset begins another.
#[derive(Clone, Debug)]
pub struct HistorySegment {
    pub log: PathBuf,
    /// The number of the step at which the learner took over.
    pub first_step: usize,
    /// How many bytes of the log are from labrun taking the cluster to that step.
    pub prelude: usize,
}

pub fn read(log: &Path) -> Result<History> {
    bytes_from(log, 0).map(History::new)
}

fn bytes_from(log: &Path, start: usize) -> Result<Vec<u8>> {
    let read = || {
        let (mut file, mut bytes) = (File::open(log)?, Vec::new());
        file.seek(SeekFrom::Start(start as u64))?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    read().context("read the cluster's history")
}

/// The logs that make up one history, each with the byte at which it begins to count. Only the last can grow.
type Parts = Vec<(PathBuf, usize)>;

/// Histories that are read once and then followed.
#[derive(Default)]
pub struct Histories(Mutex<HashMap<Parts, Followed>>);

impl Histories {
    /// What counts for a step: the whole of the last segment that it was to be done in, then what the learner has done since.
    pub fn of_step(&self, segments: &[HistorySegment], number: usize) -> Result<Arc<History>> {
        let own = segments.iter().rposition(|segment| segment.first_step <= number).unwrap_or(0);
        let later = segments[own + 1..].iter().map(|segment| (segment.log.clone(), segment.prelude));
        self.up_to_date([(segments[own].log.clone(), 0)].into_iter().chain(later).collect())
    }

    pub fn of_log(&self, log: PathBuf) -> Result<Arc<History>> {
        self.up_to_date(vec![(log, 0)])
    }

    fn up_to_date(&self, parts: Parts) -> Result<Arc<History>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let caught_up = known.remove(&parts).map(Followed::catch_up).transpose()?.flatten();
        let followed = caught_up.map_or_else(|| Followed::read(&parts), Ok)?;
        let history = Arc::clone(&followed.history);
        known.insert(parts, followed);
        Ok(history)
    }
}

#[derive(Default)]
struct Followed {
    history: Arc<History>,
    log: PathBuf,
    /// How far `log` has been read.
    end: usize,
    /// The bytes just before `end`.
    tail: Vec<u8>,
}

impl Followed {
    fn read(parts: &Parts) -> Result<Self> {
        let (mut followed, mut history) = (Self::default(), None::<History>);
        for (log, start) in parts {
            let bytes = bytes_from(log, *start)?;
            followed.log.clone_from(log);
            followed.note_read(*start, &bytes);
            match &mut history {
                Some(history) => history.append(&bytes),
                None => history = Some(History::new(bytes)),
            }
        }
        Ok(Self { history: Arc::new(history.unwrap_or_default()), ..followed })
    }

    /// Gives nothing if the log was replaced, or has grown while someone still holds the history.
    fn catch_up(mut self) -> Result<Option<Self>> {
        let start = self.end - self.tail.len();
        let bytes = bytes_from(&self.log, start)?;
        let Some(more) = bytes.strip_prefix(self.tail.as_slice()) else { return Ok(None) };
        if !more.is_empty() {
            let Some(history) = Arc::get_mut(&mut self.history) else { return Ok(None) };
            history.extend(more);
            self.note_read(start, &bytes);
        }
        Ok(Some(self))
    }

    fn note_read(&mut self, start: usize, bytes: &[u8]) {
        self.end = start + bytes.len();
        self.tail = bytes[bytes.len().saturating_sub(OVERLAP)..].to_vec();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn line(verb: char) -> String {
        json!({"user": {"username": "a"}, "verb": verb, "responseStatus": {"code": 200}}).to_string() + "\n"
    }

    fn verbs(history: &History) -> String {
        history.entries(&[]).map(|entry| entry["verb"].as_str().unwrap().to_owned()).collect()
    }

    #[test]
    fn a_log_is_followed_as_it_grows_and_read_anew_when_it_is_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let (log, histories) = (dir.path().join("log"), Histories::default());
        let after = |verbs: &str, cut: usize| {
            let text: String = verbs.chars().map(line).collect();
            std::fs::write(&log, &text[..text.len() - cut]).unwrap();
            histories.of_log(log.clone()).unwrap()
        };
        assert_eq!(verbs(&after("abcdefgh", 9)), "abcdefg");
        // What lies before the overlap is not read again.
        assert_eq!(verbs(&after("Xbcdefghi", 0)), "abcdefghi");
        assert_eq!(verbs(&after("z", 0)), "z");
        let held = after("yx", 0);
        assert_eq!([verbs(&after("yxw", 0)), verbs(&held)], ["yxw", "yx"]);
    }

    #[test]
    fn a_step_sees_its_own_segment_and_no_later_prelude() {
        let dir = tempfile::tempdir().unwrap();
        let segment = |name: &str, first_step| {
            std::fs::write(dir.path().join(name), name.chars().map(line).collect::<String>()).unwrap();
            HistorySegment { log: dir.path().join(name), first_step, prelude: (name.len() - 1) * line('a').len() }
        };
        let segments = [segment("A", 1), segment("bB", 5), segment("cC", 3), segment("dD", 7)];
        for (step, seen) in [(2, "ABCD"), (3, "cCD"), (6, "cCD"), (7, "dD")] {
            assert_eq!(verbs(&Histories::default().of_step(&segments, step).unwrap()), seen, "{step}");
        }
    }
}
