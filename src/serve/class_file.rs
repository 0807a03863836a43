//! Reading `class.yaml`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};

use super::lti::Registration;
use crate::error::{Error, Result};
use crate::text::{self, Document, Segment};

const FORMAT: u64 = 1;
const MAX_FILE: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassFile {
    #[serde(rename = "format")]
    _format: u64,
    pub title: String,
    pub roster: Option<PathBuf>,
    pub assignments: Vec<Entry>,
    #[serde(default)]
    pub lti: Vec<Registration>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub lab: String,
    pub id: Option<String>,
    pub mode: Mode,
    pub minutes: Option<u32>,
    #[serde(default, deserialize_with = "instant")]
    pub opens: Option<Timestamp>,
    #[serde(default, deserialize_with = "instant")]
    pub closes: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Practice,
    Graded,
    Exam,
}

fn instant<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let Some(written) = Option::<String>::deserialize(deserializer)? else { return Ok(None) };
    let wrong = |_| {
        let written = text::shorten(&written, 60);
        serde::de::Error::custom(format!("{written} is not a date, a time and an offset, as in 2027-02-01T23:59+09:00"))
    };
    text::plain(&written).trim().parse().map(Some).map_err(wrong)
}

/// A class file's lines, for messages.
pub struct Places {
    file: String,
    document: Document,
}

impl Places {
    /// Puts the place of the value at `path` before an error's message.
    pub fn blame(&self, path: &[Segment], error: Error) -> Error {
        Error { message: format!("{}:{}: {}", self.file, self.document.line(path), error.message), ..error }
    }
}

pub fn read(path: &Path) -> Result<(ClassFile, Places)> {
    let file = path.display().to_string();
    let unreadable = |why: String| Error::usage(format!("{file} cannot be read: {why}"));
    if path.metadata().map_err(|why| unreadable(why.to_string()))?.len() > MAX_FILE {
        return Err(unreadable(format!("it is larger than the limit of {} MiB", MAX_FILE >> 20)));
    }
    let bytes = std::fs::read(path).map_err(|why| unreadable(why.to_string()))?;
    parse(&file, &text::decode(&bytes).map_err(unreadable)?)
}

fn parse(file: &str, text: &str) -> Result<(ClassFile, Places)> {
    if let Some((line, _)) = (1..).zip(text.lines()).find(|(_, line)| line.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Error::usage(format!("{file}:{line}: this line is not UTF-8")).with_help("save the file as UTF-8"));
    }
    let hint = |error: Error| Error { help: error.help.or(text::odd_character(text).map(|(_, said)| said)), ..error };
    let document = Document::parse(text)
        .map_err(|wrong| hint(Error::usage(format!("{file}:{}: {}", wrong.line, wrong.message))))?;
    let places = Places { file: file.to_owned(), document };
    let value = &places.document.value;
    if let Some(other) = value["format"].as_u64().filter(|format| *format != FORMAT) {
        let error = Error::usage(format!("this labrun reads class files of format {FORMAT}, not {other}"));
        return Err(places.blame(&["format".into()], error.with_help("upgrade labrun")));
    }
    match serde_path_to_error::deserialize(value) {
        Ok(class) => Ok((class, places)),
        Err(wrong) => {
            let path: Vec<Segment> = wrong.path().iter().filter_map(segment).collect();
            let (place, why) = (text::path_text(&path), text::shorten(&wrong.inner().to_string(), 300));
            let why = why
                .replace("u64", "a number")
                .replace("u32", "a whole number")
                .replace("struct ClassFile", "a class")
                .replace("struct Entry", "a `lab` and a `mode`");
            Err(hint(places.blame(&path, Error::usage(if path.is_empty() { why } else { format!("{place}: {why}") }))))
        }
    }
}

fn segment(step: &serde_path_to_error::Segment) -> Option<Segment> {
    match step {
        serde_path_to_error::Segment::Seq { index } => Some(Segment::Index(*index)),
        serde_path_to_error::Segment::Map { key } => Some(Segment::Key(key.clone())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASS: &str =
        "format: 1\ntitle: Cloud\nassignments:\n  - lab: a\n    mode: graded\n    closes: 2027-02-01T23:59+09:00\n";

    #[test]
    fn a_time_keeps_its_offset() {
        let closes = parse("c.yaml", CLASS).map(|(class, _)| class.assignments[0].closes).unwrap();
        assert_eq!(closes.unwrap().to_string(), "2027-02-01T14:59:00Z");
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (old, new, said) in [
            ("+09:00", "", "c.yaml:6: assignments[0].closes: 2027-02-01T23:59 is not a date, a time and an offset"),
            ("closes", "close", "c.yaml:6: assignments[0].close: unknown field `close`"),
            ("graded", "marked", "c.yaml:5: assignments[0].mode: unknown variant `marked`"),
            ("    mode: graded\n", "", "c.yaml:4: assignments[0]: missing field `mode`"),
            ("format: 1", "format: 2\nnew: key", "c.yaml:1: this labrun reads class files of format 1, not 2"),
            ("format: 1\n", "", "c.yaml:1: missing field `format`"),
            ("Cloud", "Caf\u{fffd}", "c.yaml:2: this line is not UTF-8"),
        ] {
            let message = parse("c.yaml", &CLASS.replace(old, new)).err().unwrap().message;
            assert!(message.starts_with(said), "{message}");
        }
    }
}
