//! Reading the history from the audit logs of an attempt's clusters.

use std::path::{Path, PathBuf};

use crate::error::{Context, Result};
pub use crate::record::history::{History, is_write};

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
    bytes(log).map(History::new)
}

fn bytes(log: &Path) -> Result<Vec<u8>> {
    std::fs::read(log).context("read the cluster's history")
}

/// What counts for a step: the whole of the last segment that it was to be done in, then what the learner has done since.
pub fn of_step(segments: &[HistorySegment], number: usize) -> Result<History> {
    let own = segments.iter().rposition(|segment| segment.first_step <= number).unwrap_or(0);
    let mut history = read(&segments[own].log)?;
    for later in &segments[own + 1..] {
        history.append(bytes(&later.log)?.get(later.prelude..).unwrap_or_default());
    }
    Ok(history)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_step_sees_its_own_segment_and_no_later_prelude() {
        let dir = tempfile::tempdir().unwrap();
        let line = |verb: char| {
            json!({"user": {"username": "a"}, "verb": verb, "responseStatus": {"code": 200}}).to_string() + "\n"
        };
        let segment = |name: &str, first_step| {
            std::fs::write(dir.path().join(name), name.chars().map(line).collect::<String>()).unwrap();
            HistorySegment { log: dir.path().join(name), first_step, prelude: (name.len() - 1) * line('a').len() }
        };
        let segments = [segment("A", 1), segment("bB", 5), segment("cC", 3), segment("dD", 7)];
        for (step, seen) in [(2, "ABCD"), (3, "cCD"), (6, "cCD"), (7, "dD")] {
            let history = of_step(&segments, step).unwrap();
            let verbs: String = history.entries(&[]).map(|entry| entry["verb"].as_str().unwrap().to_owned()).collect();
            assert_eq!(verbs, seen, "{step}");
        }
    }
}
