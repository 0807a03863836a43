//! A record as bytes: a line of JSON that says what it is, one for the head, and one for each step.
//!
//! A step's line is parsed only when that step is judged, so one that holds too much costs no other.

use std::ops::Range;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Files, Head, MAX_RECORD, RECORD_FILE, StepRecord};
use crate::error::{Context, Error, Result};
use crate::text::shorten;

const FORMAT: u32 = 1;
const KIND: &str = "hand-in";
const MAX_HEAD: usize = 24 << 20;
/// Well above what a lab's steps and a workspace's files can come to.
const MAX_LINES: usize = 1000;
/// Each takes tens of bytes once it is parsed, and the head is parsed outside any limit on memory.
const MAX_HEAD_VALUES: usize = 200_000;
const MAX_SEED: usize = 4096;
const MAX_FILES: usize = 5000;
const MAX_NAME: usize = 255;
const MAX_PATH: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Label {
    labrun: String,
    format: u32,
    /// Of the other lines, without their endings. It shows damage, and is no defence against forgery.
    #[serde(default)]
    sha256: String,
}

/// A record that is whole, and whose files can be written below a folder and nowhere else.
pub struct Record {
    pub head: Head,
    bytes: Vec<u8>,
    steps: Vec<Range<usize>>,
}

fn checksum<'a>(lines: impl IntoIterator<Item = &'a [u8]>) -> String {
    hex::encode(
        lines.into_iter().fold(Sha256::new(), |digest, line| digest.chain_update(line).chain_update("\n")).finalize(),
    )
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::submission(format!(
        "{RECORD_FILE} is damaged: {}. Run `labrun submit` again, and hand in what it writes, unchanged.",
        shorten(&why.to_string(), 300)
    ))
}

impl Record {
    /// `steps` are in the order of `head.steps`.
    pub fn encode(head: &Head, steps: &[StepRecord]) -> Result<Vec<u8>> {
        let lines = [serde_json::to_vec(head)].into_iter().chain(steps.iter().map(serde_json::to_vec));
        let mut lines = lines.collect::<Result<Vec<_>, _>>().context("write the record")?;
        let label =
            Label { labrun: KIND.to_owned(), format: FORMAT, sha256: checksum(lines.iter().map(Vec::as_slice)) };
        lines.insert(0, serde_json::to_vec(&label).context("write the record")?);
        lines.push(Vec::new());
        Ok(lines.join(&b'\n'))
    }

    pub fn decode(bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > MAX_RECORD {
            return Err(Error::submission(format!(
                "{RECORD_FILE} is larger than the limit of {} MiB.",
                MAX_RECORD >> 20
            )));
        }
        let lines = filled_lines(&bytes);
        let Some((label, rest)) = lines.split_first() else { return Err(damaged("it is empty")) };
        let label = serde_json::from_slice::<Label>(&bytes[label.clone()]).ok().filter(|label| label.labrun == KIND);
        let label = label.ok_or_else(|| damaged("its first line is not what labrun writes"))?;
        if label.format != FORMAT {
            let why = format!("{RECORD_FILE} has format {}, and this labrun reads format {FORMAT}.", label.format);
            return Err(Error::submission(format!("{why} Upgrade labrun, and grade it again.")));
        }
        if label.sha256 != checksum(rest.iter().map(|line| &bytes[line.clone()])) {
            return Err(damaged("it was cut short or edited, so its checksum is wrong"));
        }
        let (head, steps) = rest.split_first().ok_or_else(|| damaged("it has only one line"))?;
        if head.len() > MAX_HEAD {
            let why = format!("The files and events in {RECORD_FILE} are past the limit of {} MiB.", MAX_HEAD >> 20);
            return Err(Error::submission(why));
        }
        if commas_outside_strings(&bytes[head.clone()]) > MAX_HEAD_VALUES {
            return Err(damaged(format!("line 2 holds more than {MAX_HEAD_VALUES} values")));
        }
        let head: Head =
            serde_json::from_slice(&bytes[head.clone()]).map_err(|why| damaged(format!("in line 2, {why}")))?;
        if head.steps.len() != steps.len() {
            return Err(damaged(format!("it lists {} steps and holds {}", head.steps.len(), steps.len())));
        }
        if head.seed.len().max(head.unseen_seed.len()) > MAX_SEED {
            return Err(Error::submission(format!("The hand-in's seed is longer than the limit of {MAX_SEED} bytes.")));
        }
        ensure_writable(&head.workspace).map_err(damaged)?;
        Ok(Self { head, steps: steps.to_vec(), bytes })
    }

    /// What was recorded for the step with this id, if the learner's lab had one.
    pub fn step(&self, id: &str) -> Result<Option<StepRecord>> {
        let Some(index) = self.head.steps.iter().position(|step| step.id == id) else { return Ok(None) };
        let parsed = serde_json::from_slice(&self.bytes[self.steps[index].clone()]);
        parsed.map(Some).map_err(|why| damaged(format!("in line {}, {why}", index + 3)))
    }
}

/// Git and editors may change a line's ending, or put a byte order mark before the first.
fn filled_lines(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut start = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let line = |end: usize| {
        let start = std::mem::replace(&mut start, end + 1);
        start..start + bytes[start..end].trim_ascii_end().len()
    };
    memchr::memchr_iter(b'\n', bytes)
        .chain([bytes.len()])
        .map(line)
        .filter(|line| !line.is_empty())
        .take(MAX_LINES)
        .collect()
}

fn commas_outside_strings(json: &[u8]) -> usize {
    let (mut commas, mut is_in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_in_string = !is_in_string,
            b',' => commas += usize::from(!is_in_string),
            _ => {}
        }
    }
    commas
}

fn ensure_writable(files: &Files) -> Result<(), String> {
    if files.texts.len() > MAX_FILES {
        return Err(format!("it holds more than {MAX_FILES} files"));
    }
    let is_name = |name: &str| {
        name.len() <= MAX_NAME
            && !name.contains(['/', '\0'])
            && Path::new(name).components().eq([Component::Normal(name.as_ref())])
    };
    let is_below_a_file = |path: &str| path.match_indices('/').any(|(at, _)| files.texts.contains_key(&path[..at]));
    let wrong =
        files.texts.keys().find(|path| path.len() > MAX_PATH || !path.split('/').all(is_name) || is_below_a_file(path));
    match wrong.or(Some(&files.folder).filter(|folder| !is_name(folder))) {
        Some(path) => Err(format!("`{}` cannot be a path in a workspace", shorten(path, 100))),
        None => Ok(()),
    }
}
