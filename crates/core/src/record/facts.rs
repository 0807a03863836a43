//! What was found of each piece of evidence.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::lab::{Shape, Source};
use crate::text::Document;

/// What became of one piece of evidence.
#[derive(Clone, Debug)]
pub enum Fact {
    Found(Found),
    /// It cannot be had, because of something that the learner did or has yet to do.
    Missing(Missing),
    /// It was not looked for at this [`Depth`].
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub document: Document,
    /// The text that the document's line numbers refer to, for evidence from a file.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Missing {
    pub message: String,
    pub line: Option<usize>,
    /// What stands on that line.
    pub found: Option<String>,
    pub look: Option<String>,
}

impl Missing {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// For a cause that is on one line of `text`.
    pub fn at(text: &str, line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), found: line_of(text, line), ..Self::new(message) }
    }

    /// Names a character of `text` that cannot be seen, since that is then the likely cause.
    pub fn naming_odd_character(self, text: &str) -> Self {
        let Some((line, said)) = crate::text::odd_character(text) else { return self };
        let line = self.line.unwrap_or(line);
        Self { look: self.look, ..Self::at(text, line, format!("{} {said}", self.message)) }
    }
}

pub fn line_of(text: &str, line: usize) -> Option<String> {
    text.lines().nth(line.checked_sub(1)?).map(|found| crate::text::shorten(found.trim_matches([' ', '\t']), 200))
}

impl From<Value> for Fact {
    fn from(value: Value) -> Self {
        Self::Found(Found { document: Document { value, ..Document::default() }, text: None })
    }
}

impl From<Result<Found, Missing>> for Fact {
    fn from(outcome: Result<Found, Missing>) -> Self {
        outcome.map_or_else(Self::Missing, Self::Found)
    }
}

pub type Facts = HashMap<Source, Fact>;

/// How far to go for evidence. Each depth costs more than the one before and includes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Files,
    /// Whether and how manifests were applied.
    Applied,
    /// Objects and history.
    Cluster,
    /// Running scripts.
    Scripts,
}

impl Depth {
    pub fn of(source: &Source) -> Self {
        match source {
            Source::File(file) if file.shape == Shape::Applied => Self::Applied,
            Source::File(_) => Self::Files,
            Source::Object(_) | Source::Access(_) | Source::Rights(_) | Source::History(_) | Source::Timeline(_) => {
                Self::Cluster
            }
            Source::Run(_) | Source::Script(_) => Self::Scripts,
        }
    }
}
